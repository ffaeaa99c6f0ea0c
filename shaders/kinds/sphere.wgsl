#include "state.wgsl"

alias PackedSphere = array<u32, 4>;
struct Sphere { centre: vec3f, radius: f32 }

fn loadSphere(w: PackedSphere) -> Sphere {
  return Sphere(floatsOf(w[0], w[1], w[2]), bitcast<f32>(w[3]));
}

fn stateSphere(w: PackedSphere) -> u32 {
  let worst = max(magnitudeBits(vec3u(w[0], w[1], w[2])), vec3u(w[3] & ~SIGN_BIT));
  return volumeState(worst, w[3] > SIGN_BIT, !all(areFinite(worst)));
}

// The same as a state of VOLUME_SOLID, in fewer steps.
fn isSolidSphere(w: PackedSphere) -> bool {
  return all(areFinite(vec3u(w[0], w[1], w[2]))) & ((w[3] < INFINITY_BITS) | (w[3] == SIGN_BIT));
}
