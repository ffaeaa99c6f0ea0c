// Triangles in a job's space. Any may be a segment or a point.
#include "../kinds/overlap.wgsl"
#include "job.wgsl"

// All that rounding can add to a difference of two heights along a unit axis.
const HEIGHT_SLACK = 0x1p-22f;

fn centroidOf(corners: Triangle) -> vec3f { return corners * vec3f(1.0 / 3); }

fn closestOn(corners: Triangle, point: vec3f) -> vec3f { return point + offsetToTriangle(settledColumns(corners - thrice(point))); }

// Along the longest edge, across it, and the normal.
fn frameOfTriangle(corners: Triangle) -> mat3x3f { return frameAlong(edgesOf(corners)); }

// The width along `frame[1]` is over what rounding gives a segment.
fn hasArea(corners: Triangle, frame: mat3x3f) -> bool {
  let across = frame[1] * corners;
  return largestOf(across) - smallestOf(across) > HEIGHT_SLACK;
}

fn arePartedBy(a: Triangle, b: Triangle, axis: vec3f) -> bool {
  let first = axis * a;
  let second = axis * b;
  return max(smallestOf(first) - largestOf(second), smallestOf(second) - largestOf(first)) > sumOf(abs(axis)) * HEIGHT_SLACK + 1e-30;
}

// Tighter than the overlap test, so that it tells a gap as small as the least tolerance. It errs toward meeting.
fn mayMeet(a: Triangle, b: Triangle) -> bool {
  let normals = mat2x3f(frameOfTriangle(a)[2], frameOfTriangle(b)[2]);
  var apart = arePartedBy(a, b, normals[0]) | arePartedBy(a, b, normals[1]);
  var edges = edgesOf(a);
  var others = edgesOf(b);
  for (var k = 0; (k < 3) & !apart; k++) {
    let along = unitOrZero(edges[0]);
    apart = arePartedBy(a, b, cross(along, normals[0])) | arePartedBy(a, b, cross(others[0], normals[1]));
#for j in 0..3
    apart |= arePartedBy(a, b, normalTo(along, others[$j]));
#end
    edges = cycled(edges);
    others = cycled(others);
  }
  return !apart;
}

// Where a height that goes from `start` to `end` is zero, from 0 to 1.
fn shareAtZero(start: f32, end: f32) -> f32 { return select(0, abs(start) / max(abs(start - end), 1e-30), (start < 0) != (end < 0)); }

struct Bridge { middle: vec3f, length: f32 }

// The shortest way between two triangles. It starts at a corner, where an edge meets the other's plane, or where two edges pass.
fn bridgeBetween(a: Triangle, b: Triangle) -> Bridge {
  var best = Bridge(a[0], LARGEST_FLOAT);
  var own = a;
  var other = b;
  // Five points on each edge of a, and then two on each of b.
  for (var k = 0; k < 21; k++) {
    if k == 15 {
      own = b;
      other = a;
    }
    let edge = settled(own[1] - own[0]);
    let offset = settled(own[0] - other[0]);
    let way = settled(other[1] - other[0]);
    let normal = normalTo(unitOrZero(way), settled(other[2] - other[0]));
    let kind = (k % 15) / 3;
    var share = select(0, shareAtZero(dot(normal, offset), dot(normal, offset + edge)), kind == 1);
    if kind > 1 { share = shareAlong(partAcross(-offset, way), partAcross(edge, way), 1); }
    let point = own[0] + edge * share;
    let foot = closestOn(other, point);
    if distance(point, foot) < best.length { best = Bridge(0.5 * (point + foot), distance(point, foot)); }
    own = cycled(own);
    if k % 3 == 2 { other = cycled(other); }
  }
  return best;
}
