// The AABB of each shape as order keys, so that every comparison in the tree is exact.
#include "../gpu/read-volume.wgsl"
#include "../lib/round.wgsl"
#include "tree.wgsl"

// `reach` is shrunk.
fn boundsAbout(centre: vec3f, reach: vec3f) -> Bounds {
  let padded = settled(reach * (1 + ROUNDING_SLACK) + TINY_LENGTH);
  let middle = shrunk(centre);
  return Bounds(-keysTimesPowerOfTwo(keysAbove(padded - middle), 4), keysTimesPowerOfTwo(keysAbove(padded + middle), 4));
}

fn boundsOfSphere(sphere: Sphere) -> Bounds { return boundsAbout(sphere.centre, vec3f(shrunkScalar(sphere.radius))); }
fn boundsOfObb(box: Obb) -> Bounds { return boundsAbout(box.centre, halfSpan(shrunkColumns(box.axes))); }
fn boundsOfAabb(box: Aabb) -> Bounds { return Bounds(orderKeys(box.lo), orderKeys(box.hi)); }
fn boundsOfDop(dop: Dop) -> Bounds { return boundsOfAabb(dop.axes); }

// Roughly where a shape is and how large, in quarters so that differences cannot overflow.
struct Placing { centre: vec3f, halfSize: vec3f }

fn placingOfSphere(sphere: Sphere) -> Placing { return Placing(sphere.centre * 0.25, vec3f(sphere.radius * 0.25)); }
fn placingOfObb(box: Obb) -> Placing { return Placing(box.centre * 0.25, halfSpan(box.axes * 0.25)); }
fn placingOfDop(dop: Dop) -> Placing { return placingOfAabb(dop.axes); }
fn placingOfAabb(box: Aabb) -> Placing {
  let lo = clampToFinite(box.lo) * 0.125;
  let hi = clampToFinite(box.hi) * 0.125;
  return Placing(lo + hi, hi - lo);
}
