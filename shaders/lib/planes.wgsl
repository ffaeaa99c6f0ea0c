// Whether a solid volume certainly lies wholly behind a plane: dot(plane.xyz, p) + plane.w < 0 for all
// of it. plane.xyz is a unit vector. The plane is moved out by the volume's reach, and one point tested.
// Slack needs no term for plane.w, which only matters when it is as large as the other terms.
// Everything is divided by 16 so that no sum can overflow.
#include "../kinds/all.wgsl"
#include "dop-reach.wgsl"

fn behindSphere(sphere: Sphere, plane: vec4f) -> bool {
  let centre = shrunk(sphere.centre);
  let radius = shrunkScalar(sphere.radius);
  let reach = radius + (sumOf(abs(centre)) + radius) * ROUNDING_SLACK + TINY_LENGTH;
  return dot(plane.xyz, centre) + reach < plane.w * -SHRINK;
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

// `weight` bounds the length of plane.xyz and of whatever was summed to make it.
fn obbBehindWeighted(box: Obb, plane: vec4f, weight: f32) -> bool {
  let centre = shrunk(box.centre);
  let axes = shrunkColumns(box.axes);
  let slack = sumOf(abs(centre) + halfSpan(axes)) * ROUNDING_SLACK * weight + TINY_LENGTH;
  return dot(plane.xyz, centre) + plane.w * SHRINK + sumOf(abs(plane.xyz * axes)) < -slack;
}

fn behindObb(box: Obb, plane: vec4f) -> bool { return obbBehindWeighted(box, plane, 1); }

fn behindDop(dop: Dop, plane: vec4f) -> bool {
  let slack = sumOf(shrunk(dopMagnitude(dop))) * (2 * ROUNDING_SLACK) + TINY_LENGTH;
  let bySlabs = dopReach(dop, shrunk(plane.xyz)) + plane.w * SHRINK < -slack;
  return (bySlabs & isBounded(dop.axes)) | behindAabb(dop.axes, plane);
}
