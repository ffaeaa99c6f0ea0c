// The closest points of triangles. Whatever rounding does, the answer is a point of the triangle, and its distance is
// right to a few roundings of the lengths given, however thin the triangle is.
#include "float.wgsl"

// How far along `edge` the offset reaches, from 0 to `most`.
fn shareAlong(offset: vec3f, edge: vec3f, most: f32) -> f32 {
  let square = max(dot(edge, edge), 1e-30);
  return clamp(dot(offset, edge), 0, most * square) / square;
}

fn partAcross(v: vec3f, edge: vec3f) -> vec3f { return settled(v - edge * (dot(v, edge) / max(dot(edge, edge), 1e-30))); }

// The weights of the corners at the point closest to the origin. No coordinate may be over 8.
fn closestWeights(corners: mat3x3f) -> vec3f {
  let edges = settledColumns(cycled(corners) - corners);
  // Within the face, by Gram-Schmidt.
  let third = shareAlong(partAcross(-corners[0], edges[0]), partAcross(-edges[2], edges[0]), 1);
  let second = shareAlong(settled(edges[2] * third - corners[0]), edges[0], max(1 - third, 0));
  var best = vec3f(max(1 - second - third, 0), second, third);
  var closest = settled(corners * best);
#for k in 0..3
  {
    let share = shareAlong(-corners[$k], edges[$k], 1);
    var weights = vec3f(0);
    weights[$k] = 1 - share;
    weights[($k + 1) % 3] = share;
    let point = settled(corners * weights);
    let isCloser = dot(point, point) < dot(closest, closest);
    best = select(best, weights, isCloser);
    closest = select(closest, point, isCloser);
  }
#end
  return best;
}

// From the origin, for shrunk corners of any size.
fn offsetToTriangle(corners: mat3x3f) -> vec3f {
  return settled(corners * closestWeights(settledColumns(corners * unitScale(largestEntry(corners)))));
}
