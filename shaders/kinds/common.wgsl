// What the file of each kind builds on. Besides its layout, a kind supplies these for its solid volumes:
//   boundsOf      its AABB, rounded outward
//   hullOf        a Hull around it
//   transform     a volume that holds its exact image under an affine matrix, or one with a NaN on overflow
//   enclose       if it can be fitted: a volume that holds two, and so all that lies between them
//   grow          likewise: one that holds what `enclose` gave, moved by up to so much on each axis, which may be Infinity
//   behind        whether it certainly lies wholly behind a plane with a unit normal. The plane is moved out by the
//                 volume's reach, and one point tested. Slack needs no term for plane.w, which only matters when
//                 it is as large as the other terms.
//   liesOffEdges  whether it certainly misses a frustum, though it passes every plane
#include "../lib/affine.wgsl"
#include "../lib/bounds.wgsl"
#include "../lib/frame.wgsl"
#include "../lib/frustum.wgsl"

// A box with rounded edges, in shrunk lengths. Rounding may have moved its centre by `centreError`.
struct Hull { centre: vec3f, axes: mat3x3f, radius: f32, centreError: f32 }

// What stateSphere, stateAabb and the like say of a packed volume. Tests take solid volumes only.
const VOLUME_SOLID = 0u;
const VOLUME_EMPTY = 1u;
const VOLUME_INVALID = 2u;

// `worst` is the largest magnitudeBits of the volume's words. A NaN is invalid even if empty.
fn volumeState(worst: vec3u, empty: bool, infiniteByMistake: bool) -> u32 {
  let state = select(select(VOLUME_SOLID, VOLUME_INVALID, infiniteByMistake), VOLUME_EMPTY, empty);
  return select(state, VOLUME_INVALID, any(worst > vec3u(INFINITY_BITS)));
}

// For a kind that must be finite, and is empty if its first word is +Infinity.
fn finiteState(worst: vec3u, first: u32) -> u32 { return volumeState(worst, first == INFINITY_BITS, !all(areFinite(worst))); }

fn floatsOf(x: u32, y: u32, z: u32) -> vec3f { return bitcast<vec3f>(vec3u(x, y, z)); }
fn magnitudesOf(v: vec3f) -> vec3u { return magnitudeBits(bitcast<vec3u>(v)); }
fn worstOfColumns(m: mat3x3f) -> vec3u { return max(magnitudesOf(m[0]), max(magnitudesOf(m[1]), magnitudesOf(m[2]))); }
