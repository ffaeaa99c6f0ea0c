#include "../kinds/dop.wgsl"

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
