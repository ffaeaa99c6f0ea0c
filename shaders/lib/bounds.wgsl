// Axis-aligned bounds held as integers that order as the floats do, so that every comparison is exact.
#include "round.wgsl"

struct Bounds { lo: vec3i, hi: vec3i }
const NOWHERE = Bounds(vec3i(0x7fffffff), vec3i(-0x7fffffff));

fn unite(a: Bounds, b: Bounds) -> Bounds { return Bounds(min(a.lo, b.lo), max(a.hi, b.hi)); }
fn meet(a: Bounds, b: Bounds) -> bool { return all((a.lo <= b.hi) & (b.lo <= a.hi)); }

fn boundsOr(otherwise: Bounds, bounds: Bounds, condition: bool) -> Bounds {
  return Bounds(select(otherwise.lo, bounds.lo, condition), select(otherwise.hi, bounds.hi, condition));
}

// The centre and the reach are shrunk; the bounds are not.
fn boundsAbout(centre: vec3f, reach: vec3f) -> Bounds {
  let padded = settled(reach * (1 + ROUNDING_SLACK) + TINY_LENGTH);
  return Bounds(-keysTimesPowerOfTwo(keysAbove(padded - centre), 4), keysTimesPowerOfTwo(keysAbove(padded + centre), 4));
}

fn widened(bounds: Bounds, margin: f32) -> Bounds {
  let below = addUp(vec3f(margin), clampToFinite(fromOrderKeys(-bounds.lo)));
  return Bounds(-orderKeys(below), orderKeys(addUp(vec3f(margin), clampToFinite(fromOrderKeys(bounds.hi)))));
}
