#include "common.wgsl"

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

fn storeAabb(box: Aabb) -> PackedAabb {
  let lo = bitcast<vec3u>(box.lo);
  let hi = bitcast<vec3u>(box.hi);
  return PackedAabb(lo.x, lo.y, lo.z, hi.x, hi.y, hi.z);
}

const EMPTY_LO = INFINITY_BITS;
const EMPTY_HI = INFINITY_BITS | SIGN_BIT;

fn emptyAabb() -> PackedAabb {
  return PackedAabb(EMPTY_LO, EMPTY_LO, EMPTY_LO, EMPTY_HI, EMPTY_HI, EMPTY_HI);
}

fn boundsOfAabb(box: Aabb) -> Bounds { return Bounds(orderKeys(box.lo), orderKeys(box.hi)); }
fn aabbOf(bounds: Bounds) -> Aabb { return Aabb(fromOrderKeys(bounds.lo), fromOrderKeys(bounds.hi)); }

fn hullOfAabb(box: Aabb) -> Hull {
  let lo = settled(clampToFinite(box.lo) * (0.5 * SHRINK));
  let hi = settled(clampToFinite(box.hi) * (0.5 * SHRINK));
  let centre = settled(lo + hi);
  let half = hi - lo;
  return Hull(centre, mat3x3f(half.x, 0, 0, 0, half.y, 0, 0, 0, half.z), 0, sumOf(abs(centre)) * (0.25 * ROUNDING_SLACK));
}

fn finiteOrZero(v: vec3f) -> vec3f {
  return bitcast<vec3f>(select(vec3u(0), bitcast<vec3u>(v), areFinite(bitcast<vec3u>(v))));
}

// An upper bound on m * p over a box (Arvo, 1990), as bits: Infinity where the box is unbounded that
// way, NaN where the bound overflows.
fn highestImage(m: mat4x3f, box: Aabb) -> vec3u {
  var sum = vec3f(0);
  var magnitude = vec3f(0);
  var dwarfedMagnitude = vec3f(0);
  var place = vec3i(2000);
  var unbounded = vec3(false);
#for k in 0..3
  {
    let rising = bitcast<vec3i>(m[$k]) > vec3i(0);
    let given = bitcast<vec3f>(select(vec3u(bitcast<u32>(box.lo[$k])), vec3u(bitcast<u32>(box.hi[$k])), rising));
    let bound = finiteOrZero(given);
    sum += m[$k] * bound;
    magnitude += errorMagnitudes(m[$k]) * errorMagnitudes(bound);
    dwarfedMagnitude += dwarfed(m[$k]) * dwarfed(bound);
    place = min(place, lowestPlaces(m[$k]) + lowestPlaces(bound));
    unbounded |= !areFinite(bitcast<vec3u>(given)) & !areZero(m[$k]);
  }
#end
  // Multiples of the largest float's last place can reach that float without overflowing.
  let overflows = dwarfedMagnitude >= select(vec3f(DWARFED_LIMIT), vec3f(0x1p-8f), place >= vec3i(104));
  let slack = select(magnitude * (0.625 * ROUNDING_SLACK) + TINY_LENGTH, vec3f(0), holdsMultiples(place, magnitude));
  // The translation comes last: far from the origin, it is the only coarse step.
  let bits = bitcast<vec3u>(addUp(sum + slack, m[3]));
  return select(select(bits, vec3u(NAN_BITS), overflows | !areFinite(bits)), vec3u(INFINITY_BITS), unbounded);
}

fn transformAabb(box: Aabb, m: mat4x3f) -> Aabb {
  let opposite = mat4x3f(negated(m[0]), negated(m[1]), negated(m[2]), negated(m[3]));
  let lo = fromOrderKeys(-orderKeys(bitcast<vec3f>(highestImage(opposite, box))));
  return Aabb(lo, bitcast<vec3f>(highestImage(m, box)));
}

fn encloseAabb(a: Aabb, b: Aabb) -> Aabb { return aabbOf(unite(boundsOfAabb(a), boundsOfAabb(b))); }

fn raisedKeys(keys: vec3i, by: vec3f) -> vec3i {
  let isFinite = (keys < vec3i(INFINITY_KEY)) & areFinite(bitcast<vec3u>(by));
  return select(vec3i(INFINITY_KEY), orderKeys(addUp(finiteOrZero(fromOrderKeys(keys)), finiteOrZero(by))), isFinite);
}

fn growAabb(box: Aabb, by: vec3f) -> Aabb {
  return aabbOf(Bounds(-raisedKeys(-orderKeys(box.lo), by), raisedKeys(orderKeys(box.hi), by)));
}

// Slack is per coordinate, so the far reaches of a huge box do not blur its near face.
fn paddedForPlanes(box: Aabb) -> Aabb {
  // Infinities become the largest floats: a minimum can only be -Infinity, and a maximum +Infinity.
  let lo = shrunk(bitcast<vec3f>(min(bitcast<vec3u>(box.lo), vec3u(bitcast<u32>(-LARGEST_FLOAT)))));
  let hi = shrunk(bitcast<vec3f>(min(bitcast<vec3i>(box.hi), vec3i(bitcast<i32>(LARGEST_FLOAT)))));
  return Aabb(lo - abs(lo) * ROUNDING_SLACK, hi + abs(hi) * ROUNDING_SLACK);
}

fn behindAabb(box: Aabb, plane: vec4f) -> bool {
  let padded = paddedForPlanes(box);
  let foremost = select(padded.lo, padded.hi, plane.xyz > vec3f(0));
  return dot(plane.xyz, foremost) < plane.w * -SHRINK - TINY_LENGTH;
}

fn liesOffEdgesAabb(box: Aabb, view: u32) -> bool {
  let padded = paddedForPlanes(box);
  if any(padded.lo - TINY_LENGTH > frusta[view].hi * SHRINK) | any(padded.hi + TINY_LENGTH < frusta[view].lo * SHRINK) {
    return true;
  }
  for (var e = 0u; e < frusta[view].edgeCount; e++) {
    let first = frusta[view].planes[frusta[view].edges[e].planes.x];
    let second = frusta[view].planes[frusta[view].edges[e].planes.y];
    var axis = vec3f(1, 0, 0);
    for (var k = 0; k < 3; k++) {
      let weights = mixParallelTo(first, second, axis);
      let plane = first * weights.x + second * weights.y;
      // The part along the axis is zero but for rounding, which a huge box would magnify.
      let foremost = select(padded.lo, padded.hi, plane.xyz > vec3f(0)) * (1 - axis);
      let terms = dot(abs(first.xyz) * weights.x + abs(second.xyz) * weights.y, abs(foremost));
      let offsets = dot(abs(vec2f(first.w, second.w)), weights * SHRINK);
      let slack = (terms + offsets) * (0.5 * ROUNDING_SLACK) + TINY_LENGTH;
      if dot(plane.xyz, foremost) + plane.w * SHRINK < -slack { return true; }
      axis = axis.zxy;
    }
  }
  return false;
}
