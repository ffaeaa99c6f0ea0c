// Whether a solid volume certainly lies wholly behind a plane: dot(plane.xyz, p) + plane.w < 0 for all
// of it. plane.xyz is a unit vector. The plane is moved out by the volume's reach, and one point tested.
// Slack needs no term for plane.w, which only matters when it is as large as the other terms.
// Everything is divided by 16 so that no sum can overflow.
#include "../kinds/all.wgsl"
#include "dop-reach.wgsl"

const PLANE_SCALE = 0x1p-4f;

fn behindSphere(sphere: Sphere, plane: vec4f) -> bool {
  let centre = sphere.centre * PLANE_SCALE;
  let radius = sphere.radius * PLANE_SCALE;
  let reach = radius + (sumOf(abs(centre)) + radius) * ROUNDING_SLACK + TINY_LENGTH;
  return dot(plane.xyz, centre) + reach < plane.w * -PLANE_SCALE;
}

// Slack is per coordinate, so the far reaches of a huge box do not blur its near face.
fn paddedForPlanes(box: Aabb) -> Aabb {
  // Infinities become the largest floats: a minimum can only be -Infinity, and a maximum +Infinity.
  let lo = bitcast<vec3f>(min(bitcast<vec3u>(box.lo), vec3u(bitcast<u32>(-LARGEST_FLOAT)))) * PLANE_SCALE;
  let hi = bitcast<vec3f>(min(bitcast<vec3i>(box.hi), vec3i(bitcast<i32>(LARGEST_FLOAT)))) * PLANE_SCALE;
  return Aabb(lo - abs(lo) * ROUNDING_SLACK, hi + abs(hi) * ROUNDING_SLACK);
}

fn behindAabb(box: Aabb, plane: vec4f) -> bool {
  let padded = paddedForPlanes(box);
  let foremost = select(padded.lo, padded.hi, plane.xyz > vec3f(0));
  return dot(plane.xyz, foremost) < plane.w * -PLANE_SCALE - TINY_LENGTH;
}

// `weight` bounds the length of plane.xyz and of whatever was summed to make it.
fn obbBehindWeighted(box: Obb, plane: vec4f, weight: f32) -> bool {
  let centre = box.centre * PLANE_SCALE;
  let axes = box.axes * PLANE_SCALE;
  let slack = sumOf(abs(centre) + halfSpan(axes)) * ROUNDING_SLACK * weight + TINY_LENGTH;
  return dot(plane.xyz, centre) + plane.w * PLANE_SCALE + sumOf(abs(plane.xyz * axes)) < -slack;
}

fn behindObb(box: Obb, plane: vec4f) -> bool { return obbBehindWeighted(box, plane, 1); }

fn behindDop(dop: Dop, plane: vec4f) -> bool {
  let slack = sumOf(dopMagnitude(dop) * PLANE_SCALE) * (2 * ROUNDING_SLACK) + TINY_LENGTH;
  let bySlabs = dopReach(dop, plane.xyz * PLANE_SCALE) + plane.w * PLANE_SCALE < -slack;
  return (bySlabs & isBounded(dop.axes)) | behindAabb(dop.axes, plane);
}
