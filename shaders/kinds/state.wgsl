#include "../lib/float.wgsl"

// What stateSphere, stateAabb and the like say of a packed volume. Tests take solid volumes only.
const VOLUME_SOLID = 0u;
const VOLUME_EMPTY = 1u;
const VOLUME_INVALID = 2u;

// `worst` is the largest magnitudeBits of the volume's words. A NaN is invalid even if empty.
fn volumeState(worst: vec3u, empty: bool, infiniteByMistake: bool) -> u32 {
  let state = select(select(VOLUME_SOLID, VOLUME_INVALID, infiniteByMistake), VOLUME_EMPTY, empty);
  return select(state, VOLUME_INVALID, any(worst > vec3u(INFINITY_BITS)));
}

fn floatsOf(x: u32, y: u32, z: u32) -> vec3f { return bitcast<vec3f>(vec3u(x, y, z)); }
fn magnitudesOf(v: vec3f) -> vec3u { return magnitudeBits(bitcast<vec3u>(v)); }
