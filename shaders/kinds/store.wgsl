// Packs each kind back into words. It stands apart from the kinds because the culler has no use for it.
#include "all.wgsl"

fn storeSphere(sphere: Sphere) -> PackedSphere {
  let w = bitcast<vec4u>(vec4f(sphere.centre, sphere.radius));
  return PackedSphere(w.x, w.y, w.z, w.w);
}

fn emptySphere() -> PackedSphere { return PackedSphere(0, 0, 0, bitcast<u32>(-1f)); }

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

fn storeObb(box: Obb) -> PackedObb {
  let c = bitcast<vec3u>(box.centre);
  let u = bitcast<vec3u>(box.axes[0]);
  let v = bitcast<vec3u>(box.axes[1]);
  let w = bitcast<vec3u>(box.axes[2]);
  return PackedObb(c.x, c.y, c.z, u.x, u.y, u.z, v.x, v.y, v.z, w.x, w.y, w.z);
}

fn emptyObb() -> PackedObb { return PackedObb(INFINITY_BITS, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0); }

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

#each k 14 18 26
fn emptyDop$k() -> PackedDop$k { return storeDop$k(invertedDop()); }
#end
