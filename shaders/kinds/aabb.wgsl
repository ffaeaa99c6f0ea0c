#include "state.wgsl"

alias PackedAabb = array<u32, 6>;
struct Aabb { lo: vec3f, hi: vec3f }

fn loadAabb(w: PackedAabb) -> Aabb {
  return Aabb(floatsOf(w[0], w[1], w[2]), floatsOf(w[3], w[4], w[5]));
}

// A slab may reach to infinity, but not lie wholly there.
fn slabsState(box: Aabb) -> u32 {
  let lo = orderKeys(box.lo);
  let hi = orderKeys(box.hi);
  let atInfinity = max(lo, -hi) == vec3i(i32(INFINITY_BITS));
  return volumeState(max(magnitudesOf(box.lo), magnitudesOf(box.hi)), any(lo > hi), any(atInfinity));
}

fn stateAabb(w: PackedAabb) -> u32 { return slabsState(loadAabb(w)); }

// The same as a state of VOLUME_SOLID, in fewer steps.
fn isSolidAabb(w: PackedAabb) -> bool {
  let box = loadAabb(w);
  let lo = orderKeys(box.lo);
  let hi = orderKeys(box.hi);
  // Each bound has 2 * Infinity values to choose from, and wraps around if it is below them.
  let ranks = max(vec3u(lo) + INFINITY_BITS, INFINITY_BITS - vec3u(hi));
  return all(lo <= hi) & (max(ranks.x, max(ranks.y, ranks.z)) < 2 * INFINITY_BITS);
}

fn isBounded(box: Aabb) -> bool { return allFinite(box.lo) & allFinite(box.hi); }
fn finitePart(box: Aabb) -> Aabb { return Aabb(clampToFinite(box.lo), clampToFinite(box.hi)); }
