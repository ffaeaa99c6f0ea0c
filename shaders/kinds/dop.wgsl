#include "aabb.wgsl"

// One struct serves all three k-DOPs, as groups of three slabs. A group that k lacks stays zero.
struct Dop {
  k: u32,
  axes: Aabb,
  // Along (1,1,1), three times over.
  diagonal: Aabb,
  corners: Aabb,
  sums: Aabb,
  differences: Aabb,
}

// The columns are the directions of each of a Dop's groups.
const DOP_DIAGONAL = mat3x3f(1, 1, 1, 1, 1, 1, 1, 1, 1);
const DOP_CORNERS = mat3x3f(1, -1, 1, 1, 1, -1, 1, -1, -1);
const DOP_SUMS = mat3x3f(1, 1, 0, 1, 0, 1, 0, 1, 1);
const DOP_DIFFERENCES = mat3x3f(1, -1, 0, 1, 0, -1, 0, 1, -1);

fn hasCorners(k: u32) -> bool { return k != 18u; }
fn hasEdges(k: u32) -> bool { return k != 14u; }

// Nearly all of a shrunk point, and such that it adds up exactly along those directions. A far point then costs no precision.
fn coarsePart(point: vec3f) -> vec3f {
  let scale = unitScale(max(largestOf(abs(point)), 0x1p-60f) * 0x1p-20f);
  return settled(ceil(settled(point * scale)) * inverseOfScale(scale));
}

fn dopState(dop: Dop) -> u32 {
  let corners = max(slabsState(dop.diagonal), slabsState(dop.corners));
  let edges = max(slabsState(dop.sums), slabsState(dop.differences));
  return max(slabsState(dop.axes), max(corners, edges));
}

#for k in 14 18 26
alias PackedDop$k = array<u32, $k>;

fn loadDop$k(w: PackedDop$k) -> Dop {
  const hi = $k / 2;
  // Where each group's minima start. The edges come last.
  const axes = 0;
  const corners = 4;
  const sums = hi - 6;
  const differences = hi - 3;
  var dop = Dop();
  dop.k = $k;
  dop.diagonal = Aabb(floatsOf(w[3], w[3], w[3]), floatsOf(w[hi + 3], w[hi + 3], w[hi + 3]));
#for group in axes corners sums differences
  dop.$group.lo = floatsOf(w[$group], w[$group + 1], w[$group + 2]);
  dop.$group.hi = floatsOf(w[hi + $group], w[hi + $group + 1], w[hi + $group + 2]);
#end
  if !hasCorners($k) { dop.diagonal = Aabb(); dop.corners = Aabb(); }
  if !hasEdges($k) { dop.sums = Aabb(); dop.differences = Aabb(); }
  return dop;
}

fn stateDop$k(w: PackedDop$k) -> u32 { return dopState(loadDop$k(w)); }
fn isSolidDop$k(w: PackedDop$k) -> bool { return stateDop$k(w) == VOLUME_SOLID; }
#end

fn invertedDop() -> Dop {
  let none = loadAabb(emptyAabb());
  return Dop(26, none, none, none, none, none);
}

fn storeDop14(dop: Dop) -> PackedDop14 {
  let a = storeAabb(dop.axes);
  let d = storeAabb(dop.diagonal);
  let c = storeAabb(dop.corners);
  return PackedDop14(
    a[0], a[1], a[2], d[0], c[0], c[1], c[2],
    a[3], a[4], a[5], d[3], c[3], c[4], c[5],
  );
}

fn storeDop18(dop: Dop) -> PackedDop18 {
  let a = storeAabb(dop.axes);
  let s = storeAabb(dop.sums);
  let e = storeAabb(dop.differences);
  return PackedDop18(
    a[0], a[1], a[2], s[0], s[1], s[2], e[0], e[1], e[2],
    a[3], a[4], a[5], s[3], s[4], s[5], e[3], e[4], e[5],
  );
}

fn storeDop26(dop: Dop) -> PackedDop26 {
  let a = storeAabb(dop.axes);
  let d = storeAabb(dop.diagonal);
  let c = storeAabb(dop.corners);
  let s = storeAabb(dop.sums);
  let e = storeAabb(dop.differences);
  return PackedDop26(
    a[0], a[1], a[2], d[0], c[0], c[1], c[2], s[0], s[1], s[2], e[0], e[1], e[2],
    a[3], a[4], a[5], d[3], c[3], c[4], c[5], s[3], s[4], s[5], e[3], e[4], e[5],
  );
}

#for k in 14 18 26
fn emptyDop$k() -> PackedDop$k { return storeDop$k(invertedDop()); }
#end

fn boundsOfDop(dop: Dop) -> Bounds { return boundsOfAabb(dop.axes); }
fn hullOfDop(dop: Dop) -> Hull { return hullOfAabb(dop.axes); }

// Weights on a group's upper bounds where they are positive, and on its lower bounds where negative.
fn slabTerms(slabs: Aabb, weights: vec3f) -> vec3f {
  return weights * select(clampToFinite(slabs.lo), clampToFinite(slabs.hi), weights > vec3f(0));
}

// The term of the corner slab whose normal has the signs s.
fn cornerTerms(dop: Dop, s: vec3f, weight: f32) -> vec3f {
  let y = s.y == s.x;
  let z = s.z == s.x;
  let signed = vec3f(weight * s.x);
  return slabTerms(dop.diagonal, select(vec3f(0), signed, vec3(y & z, false, false)))
    + slabTerms(dop.corners, select(vec3f(0), signed, vec3(!y & z, y & !z, !y & !z)));
}

// An upper bound, but for rounding, on dot(direction, p) over a k-DOP. The direction is written as a
// non-negative mix of the three slab normals around it, and their bounds are mixed alike.
fn dopReach(dop: Dop, direction: vec3f) -> f32 {
  let a = abs(direction);
  let s = select(vec3f(-1), vec3f(1), direction >= vec3f(0));
  let corner = select(0f, smallestOf(a), hasCorners(dop.k));
  // In the order xy, xz, yz.
  let paired = min(a.xxy, a.yzz) - corner;
  let balanced = clamp(0.5 * (a.xxy + a.yzz - a.zyx), vec3f(0), paired);
  let edges = select(vec3f(0), select(balanced, paired, hasCorners(dop.k)), hasEdges(dop.k));
  let axes = max(a - corner - edges.xxy - edges.yzz, vec3f(0));

  var terms = slabTerms(dop.axes, axes * s);
  if hasEdges(dop.k) {
    let signed = edges * s.xxy;
    let agree = s.xxy == s.yzz;
    terms += slabTerms(dop.sums, select(vec3f(0), signed, agree));
    terms += slabTerms(dop.differences, select(signed, vec3f(0), agree));
  }
  if hasCorners(dop.k) { terms += cornerTerms(dop, s, corner); }
  if hasEdges(dop.k) { return sumOf(terms); }

  // Without edge slabs, two neighbouring corners and one axis may be the tighter mix.
  let least = vec3(a.x == corner, a.y == corner && a.x != corner, a.x != corner && a.y != corner);
  let middle = max(min(a.x, a.y), min(max(a.x, a.y), a.z));
  let twoCorners = slabTerms(dop.axes, max(a - middle, vec3f(0)) * s)
    + cornerTerms(dop, s, 0.5 * (middle + corner))
    + cornerTerms(dop, select(s, -s, least), 0.5 * (middle - corner));
  return min(sumOf(terms), sumOf(twoCorners));
}

// How far the k-DOP's AABB reaches from the origin on each axis. Rounding in dopReach scales with it.
fn dopMagnitude(dop: Dop) -> vec3f {
  let box = finitePart(dop.axes);
  return max(abs(box.lo), abs(box.hi));
}

// The slabs, cut down to what their k-DOP's AABB allows, so that none is infinite.
fn slabsWithin(slabs: Aabb, limit: f32) -> Aabb {
  let most = vec3i(bitcast<i32>(limit));
  return Aabb(fromOrderKeys(clamp(orderKeys(slabs.lo), -most, most)), fromOrderKeys(clamp(orderKeys(slabs.hi), -most, most)));
}

// One group of the new k-DOP's slabs: the tighter of what the old slabs and the new AABB allow.
fn transformSlabs(given: Dop, m: mat4x3f, directions: mat3x3f, byBox: Aabb) -> Aabb {
  let linear = linearPart(m);
  // Past this the products in dopReach could overflow.
  let tooLarge = max(largestOf(dopMagnitude(given)), 1) * SHRINK >= 1e30 / max(largestEntry(linear) * SHRINK, 1);
  if !isBounded(given.axes) | !isBounded(byBox) | tooLarge { return byBox; }
  let reach = sumOf(dopMagnitude(given)) + TINY_LENGTH;
  let dop = Dop(
    given.k,
    given.axes,
    slabsWithin(given.diagonal, 2 * reach),
    slabsWithin(given.corners, 2 * reach),
    slabsWithin(given.sums, 2 * reach),
    slabsWithin(given.differences, 2 * reach),
  );
  let slack = ((errorColumns(linear) * vec3f(reach)) * magnitudesOfColumns(directions)) * (2 * ROUNDING_SLACK) + TINY_LENGTH;
  var pulledBack = transpose(linear) * directions;
  var above = vec3f(0);
  var below = vec3f(0);
  for (var k = 0; k < 3; k++) {
    above = vec3f(above.yz, dopReach(dop, pulledBack[0]));
    below = vec3f(below.yz, dopReach(dop, -pulledBack[0]));
    pulledBack = cycled(pulledBack);
  }
  let shift = slabsOfBox(Aabb(m[3], m[3]), directions);
  if !isBounded(shift) { return byBox; }
  let hi = addUp(above + slack, shift.hi);
  let lo = negated(addUp(below + slack, negated(shift.lo)));
  let newLo = max(orderKeys(lo), orderKeys(byBox.lo));
  return Aabb(fromOrderKeys(newLo), fromOrderKeys(max(newLo, min(orderKeys(hi), orderKeys(byBox.hi)))));
}

fn slabsOfBox(box: Aabb, directions: mat3x3f) -> Aabb {
  let rows = transpose(directions);
  return transformAabb(box, mat4x3f(rows[0], rows[1], rows[2], vec3f(0)));
}

fn transformDop(dop: Dop, m: mat4x3f) -> Dop {
  let box = transformAabb(dop.axes, m);
  var result = Dop(dop.k, box, Aabb(), Aabb(), Aabb(), Aabb());
  if slabsState(box) == VOLUME_INVALID { return result; }
  // A loop, not five calls, because shader compilers inline everything.
  for (var group = 0; group < 5; group++) {
    var directions = WORLD_AXES;
    switch group {
      case 1: { directions = DOP_DIAGONAL; }
      case 2: { directions = DOP_CORNERS; }
      case 3: { directions = DOP_SUMS; }
      case 4: { directions = DOP_DIFFERENCES; }
      default: {}
    }
    if group > 0 && !select(hasEdges(dop.k), hasCorners(dop.k), group < 3) { continue; }
    let slabs = transformSlabs(dop, m, directions, slabsOfBox(result.axes, directions));
    switch group {
      case 1: { result.diagonal = slabs; }
      case 2: { result.corners = slabs; }
      case 3: { result.sums = slabs; }
      case 4: { result.differences = slabs; }
      default: { result.axes = slabs; }
    }
  }
  return result;
}

fn encloseDop(a: Dop, b: Dop) -> Dop {
  return Dop(
    a.k,
#for group in axes diagonal corners sums differences
    encloseAabb(a.$group, b.$group),
#end
  );
}

fn growSlabs(slabs: Aabb, directions: mat3x3f, by: vec3f) -> Aabb {
  return growAabb(slabs, select(by, finiteOrZero(by) * magnitudesOfColumns(directions) * (1 + ROUNDING_SLACK), allFinite(by)));
}

fn growDop(dop: Dop, by: vec3f) -> Dop {
  return Dop(
    dop.k,
    growAabb(dop.axes, by),
    growSlabs(dop.diagonal, DOP_DIAGONAL, by),
    growSlabs(dop.corners, DOP_CORNERS, by),
    growSlabs(dop.sums, DOP_SUMS, by),
    growSlabs(dop.differences, DOP_DIFFERENCES, by),
  );
}

fn behindDop(dop: Dop, plane: vec4f) -> bool {
  let slack = sumOf(shrunk(dopMagnitude(dop))) * (2 * ROUNDING_SLACK) + TINY_LENGTH;
  let bySlabs = dopReach(dop, shrunk(plane.xyz)) + plane.w * SHRINK < -slack;
  return (bySlabs & isBounded(dop.axes)) | behindAabb(dop.axes, plane);
}

fn liesOffEdgesDop(dop: Dop, view: u32) -> bool { return liesOffEdgesAabb(dop.axes, view); }
