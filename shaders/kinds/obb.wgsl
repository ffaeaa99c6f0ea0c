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
