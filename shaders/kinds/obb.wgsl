#include "state.wgsl"

alias PackedObb = array<u32, 12>;
// The columns of `axes` are the half-axis vectors.
struct Obb { centre: vec3f, axes: mat3x3f }

fn loadObb(w: PackedObb) -> Obb {
  return Obb(
    floatsOf(w[0], w[1], w[2]),
    mat3x3f(floatsOf(w[3], w[4], w[5]), floatsOf(w[6], w[7], w[8]), floatsOf(w[9], w[10], w[11])),
  );
}

fn storeObb(box: Obb) -> PackedObb {
  let c = bitcast<vec3u>(box.centre);
  let u = bitcast<vec3u>(box.axes[0]);
  let v = bitcast<vec3u>(box.axes[1]);
  let w = bitcast<vec3u>(box.axes[2]);
  return PackedObb(c.x, c.y, c.z, u.x, u.y, u.z, v.x, v.y, v.z, w.x, w.y, w.z);
}

fn emptyObb() -> PackedObb { return PackedObb(INFINITY_BITS, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0); }

fn stateObb(w: PackedObb) -> u32 {
  let box = loadObb(w);
  let worst = max(
    max(magnitudesOf(box.centre), magnitudesOf(box.axes[0])),
    max(magnitudesOf(box.axes[1]), magnitudesOf(box.axes[2])),
  );
  return volumeState(worst, w[0] == INFINITY_BITS, !all(areFinite(worst)));
}

fn isSolidObb(w: PackedObb) -> bool { return stateObb(w) == VOLUME_SOLID; }

// How far a box reaches from its centre along x, y and z.
fn halfSpan(axes: mat3x3f) -> vec3f { return abs(axes[0]) + abs(axes[1]) + abs(axes[2]); }

// Corner 0 to 7: bit k of the index picks the sign of half-axis k.
fn obbCorner(box: Obb, index: u32) -> vec3f {
  let positive = (vec3u(index) & vec3u(1, 2, 4)) != vec3u(0);
  return box.centre + box.axes * select(vec3f(-1), vec3f(1), positive);
}
