// Where a box may lie on the screen, in pixels and nearness. Besides its bounds, it is held between two planes along each
// of its faces. Those give its nearest depth at each pixel and, where they cross, its outline. Any slopes are safe, since
// the planes are then moved out past all eight corners.
#include "../kinds/common.wgsl"
#include "pyramid.wgsl"

// Three pairs of planes, in pixels from the footprint's corner and in shares of its range of nearness.
struct Slabs { slopesX: vec3f, slopesY: vec3f, lo: vec3f, hi: vec3f }

// Unless it is `bounded`, the box reaches behind the eye or is too vast to judge, and the rest means nothing.
struct Footprint { bounded: bool, lo: vec3f, hi: vec3f, overshoot: f32, lowerFaces: Slabs, upperFaces: Slabs }

// Past this many times the screen's size, corners are not projected.
const FARTHEST_OFF_SCREEN = 1e4;
// A face seen edge-on gets this slope.
const STEEPEST = 16f;

fn slopeOfFace(normal: vec3f) -> vec2f {
  let rise = max(abs(normal.z), max(abs(normal.x), abs(normal.y)) / STEEPEST + 1e-20);
  return normal.xy / select(-rise, rise, normal.z < 0);
}

fn slabsAround(corners: array<vec3f, 8>, normals: mat3x3f, error: vec3f) -> Slabs {
  let slopes = mat3x2f(slopeOfFace(normals[0]), slopeOfFace(normals[1]), slopeOfFace(normals[2]));
  var lo = vec3f(LARGEST_FLOAT);
  var hi = vec3f(-LARGEST_FLOAT);
#for k in 0..8
  let heights$k = corners[$k].z - corners[$k].xy * slopes;
  lo = min(lo, heights$k);
  hi = max(hi, heights$k);
#end
  let rows = transpose(slopes);
  let slack = error.z + abs(rows[0]) * error.x + abs(rows[1]) * error.y;
  return Slabs(rows[0], rows[1], lo - slack, hi + slack);
}

// `m` takes the hull to clip space, where it may lie up to `leeway` from where `m` puts it.
fn footprintOf(hull: Hull, m: mat4x4f, leeway: vec4f) -> Footprint {
  // A hull has either half-axes or a radius. A box along the line of sight suits a sphere best.
  let axes = hull.axes + depthView.axes * (hull.radius * (1 + ROUNDING_SLACK));
  let reach = abs(hull.centre) + halfSpan(axes);
  if largestOf(reach) > 1e30 { return Footprint(); }
  // It covers the rounding both here and in the vertex shader that drew the object.
  let clipError = mat4x4f(abs(m[0]), abs(m[1]), abs(m[2]), abs(m[3])) * vec4f(reach * ROUNDING_SLACK + hull.centreError, SHRINK * ROUNDING_SLACK)
    + leeway * SHRINK + TINY_LENGTH;
  let centre = m * vec4f(hull.centre, SHRINK);
  let arms = mat3x4f(m[0], m[1], m[2]) * axes;
  let span = abs(arms[0]) + abs(arms[1]) + abs(arms[2]);
  let leastW = centre.w - span.w - 2 * clipError.w;
  if largestOf(abs(centre.xyz) + span.xyz + clipError.xyz) >= leastW * FARTHEST_OFF_SCREEN { return Footprint(); }

  var corners: array<vec3f, 8>;
  var lo = vec3f(LARGEST_FLOAT);
  var hi = vec3f(-LARGEST_FLOAT);
  var widest = vec3f(0);
#for k in 0..8
  let clip$k = centre + arms * (vec3f(vec3($k, $k >> 1, $k >> 2) & vec3(1)) * 2 - 1);
  let device$k = clip$k.xyz / clip$k.w;
  corners[$k] = device$k * depthView.scale + depthView.offset;
  widest = max(widest, abs(device$k));
  lo = min(lo, corners[$k]);
  hi = max(hi, corners[$k]);
#end
  let deviceError = (clipError.xyz + widest * clipError.w) / leastW + widest * ROUNDING_SLACK;
  let error = deviceError * abs(depthView.scale) + abs(depthView.offset) * ROUNDING_SLACK + depthView.reach;
  lo -= error;
  hi += error;

  let toShares = vec3f(1, 1, 1 / (hi.z - lo.z));
#for k in 0..8
  corners[$k] = settled(corners[$k] - lo) * toShares;
#end
  let c = corners;
  let slack = (error + (hi - lo) * (2 * ROUNDING_SLACK)) * toShares;
  let lower = mat3x3f(cross(c[6] - c[0], c[4] - c[2]), cross(c[5] - c[0], c[4] - c[1]), cross(c[3] - c[0], c[2] - c[1]));
  let upper = mat3x3f(cross(c[7] - c[1], c[5] - c[3]), cross(c[7] - c[2], c[6] - c[3]), cross(c[7] - c[4], c[6] - c[5]));
  let lowerFaces = slabsAround(c, lower, slack);
  let upperFaces = slabsAround(c, upper, slack);
  let steepest = largestOf(max(abs(lowerFaces.slopesX), abs(upperFaces.slopesX)));
  return Footprint(true, lo, hi, depthView.overshoot * steepest * (hi.z - lo.z), lowerFaces, upperFaces);
}

// The least and the most nearness that the slabs allow in a rectangle.
fn rangeWithin(slabs: Slabs, middle: vec2f, half: vec2f) -> vec2f {
  let through = slabs.slopesX * middle.x + slabs.slopesY * middle.y;
  let spread = abs(slabs.slopesX) * half.x + abs(slabs.slopesY) * half.y;
  return vec2f(largestOf(slabs.lo + through - spread), smallestOf(slabs.hi + through + spread));
}

// Whether the box may be at least as near as a texel somewhere in a rectangle of pixels.
fn reachesInto(footprint: Footprint, start: vec2f, end: vec2f, texel: f32) -> bool {
  let nearness = texel - footprint.overshoot;
  let a = settled(vec3f(max(start, footprint.lo.xy), clamp(nearness, footprint.lo.z, footprint.hi.z)) - footprint.lo);
  let b = settled(vec3f(min(end, footprint.hi.xy), footprint.hi.z) - footprint.lo);
  let lower = rangeWithin(footprint.lowerFaces, 0.5 * (a.xy + b.xy), 0.5 * (b.xy - a.xy));
  let upper = rangeWithin(footprint.upperFaces, 0.5 * (a.xy + b.xy), 0.5 * (b.xy - a.xy));
  return (nearness <= footprint.hi.z) & (min(lower.y, upper.y) >= max(max(lower.x, upper.x), a.z / b.z));
}
