// The AABB of each shape as order keys, so that every comparison in the tree is exact.
#include "../gpu/read-volume.wgsl"
#include "../lib/round.wgsl"
#include "tree.wgsl"

fn boundsAbout(centre: vec3f, halfSize: vec3f) -> Bounds {
  let reach = clampToFinite(halfSize * (1 + ROUNDING_SLACK)) + TINY_LENGTH;
  let bounds = Bounds(-keysAbove(reach - centre), keysAbove(reach + centre));
  // A box whose half-size overflowed could reach anywhere.
  let everywhere = vec3i(i32(INFINITY_BITS));
  let vast = reach >= vec3f(LARGEST_FLOAT);
  return Bounds(select(bounds.lo, -everywhere, vast), select(bounds.hi, everywhere, vast));
}

fn boundsOfSphere(sphere: Sphere) -> Bounds { return boundsAbout(sphere.centre, vec3f(sphere.radius)); }
fn boundsOfObb(box: Obb) -> Bounds { return boundsAbout(box.centre, halfSpan(box.axes)); }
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
