#include "frame.wgsl"

// Values descend; the columns of `vectors` are unit vectors, right-handed.
struct Eigen { values: vec3f, vectors: mat3x3f }

// Cyclic Jacobi rotations, which stay accurate when eigenvalues tie.
// `diagonal` is xx, yy, zz and `offDiagonal` is xy, xz, yz.
fn eigenSymmetric(diagonal: vec3f, offDiagonal: vec3f) -> Eigen {
  let scale = unitScale(largestOf(max(abs(diagonal), abs(offDiagonal))));
  var d = settled(diagonal * scale);
  var o = settled(offDiagonal * scale);
  var v = WORLD_AXES;
  // Each step clears xy and then renames the axes, so that nothing is indexed by a variable.
  for (var step = 0; step < 18; step++) {
    if abs(o.x) > 1e-18 {
      let half = 0.5 * (d.y - d.x);
      let tangent = select(o.x, -o.x, half < 0) / (abs(half) + sqrt(half * half + o.x * o.x));
      let c = inverseSqrt(1 + tangent * tangent);
      let s = tangent * c;
      d += vec3f(-1, 1, 0) * (tangent * o.x);
      o = vec3f(0, c * o.y - s * o.z, s * o.y + c * o.z);
      v = mat3x3f(c * v[0] - s * v[1], s * v[0] + c * v[1], v[2]);
    }
    d = d.yzx;
    o = o.zxy;
    v = cycled(v);
  }
  if d.y > d.x { d = d.yxz; v = mat3x3f(v[1], v[0], v[2]); }
  if d.z > d.y { d = d.xzy; v = mat3x3f(v[0], v[2], v[1]); }
  if d.y > d.x { d = d.yxz; v = mat3x3f(v[1], v[0], v[2]); }
  return Eigen(settled(d) * inverseOfScale(scale), frameFrom(unitVector(v[0]), v[1]));
}
