// Frustum tests on solid volumes. They read `frusta: array<Frustum>`, which the including shader binds.
#include "frame.wgsl"
#include "planes.wgsl"

const OUTSIDE = 0u;
const INTERSECTING = 1u;
const INSIDE = 2u;

// The points origin + t * direction, for t from start to end, where two of the planes meet.
struct FrustumEdge { origin: vec3f, start: f32, direction: vec3f, end: f32, planes: vec2u }

struct Frustum {
  // Unit normals point inward. Slots past planeCount repeat the first plane.
  planes: array<vec4f, $MAX_PLANES>,
  lo: vec3f,
  planeCount: u32,
  hi: vec3f,
  edgeCount: u32,
  edges: array<FrustumEdge, $MAX_EDGES>,
}

#each Each Sphere Aabb Obb Dop
// The cheap test: false only if one plane has the whole volume behind it.
fn passesPlanes$Each(volume: $Each, view: u32) -> bool {
  for (var p = 0u; p < frusta[view].planeCount; p++) {
    if behind$Each(volume, frusta[view].planes[p]) { return false; }
  }
  return true;
}

// The exact test: also false for a volume that passes every plane but lies off an edge or corner.
fn touchesFrustum$Each(volume: $Each, view: u32) -> bool {
  return classify$Each(volume, view) != OUTSIDE;
}

fn classify$Each(volume: $Each, view: u32) -> u32 {
  var inside = true;
  for (var p = 0u; p < frusta[view].planeCount; p++) {
    let plane = frusta[view].planes[p];
    if behind$Each(volume, plane) { return OUTSIDE; }
    inside &= behind$Each(volume, -plane);
  }
  if inside { return INSIDE; }
  return select(INTERSECTING, OUTSIDE, liesOffEdges$Each(volume, view));
}
#end

// The frustum's nearest point is on the plane that the centre is farthest behind, or else on an edge.
fn liesOffEdgesSphere(sphere: Sphere, view: u32) -> bool {
  let magnitude = sumOf(abs(shrunk(sphere.centre))) + shrunkScalar(sphere.radius);
  if magnitude > 1e30 { return false; }
  let slack = magnitude * (2 * ROUNDING_SLACK / SHRINK) + TINY_LENGTH;
  var depth = 0f;
  var foot = sphere.centre;
  for (var p = 0u; p < frusta[view].planeCount; p++) {
    let plane = frusta[view].planes[p];
    let height = dot(plane, vec4f(sphere.centre, 1));
    if height < depth {
      depth = height;
      foot = sphere.centre - plane.xyz * height;
    }
  }
  if passesPlanesSphere(Sphere(foot, 0.5 * slack), view) { return false; }
  for (var e = 0u; e < frusta[view].edgeCount; e++) {
    let edge = frusta[view].edges[e];
    let offset = settled(sphere.centre - edge.origin);
    let t = clamp(dot(offset, edge.direction), edge.start, edge.end);
    if directionAndLength(offset - edge.direction * t).w <= sphere.radius + slack { return false; }
  }
  return true;
}

// Weights for the mix of an edge's two planes that is parallel to `direction`, or zero if there is none.
// Any non-negative mix has the whole frustum in front of it, so rounding here can lose nothing.
fn mixParallelTo(first: vec4f, second: vec4f, direction: vec3f) -> vec2f {
  let slopes = vec2f(dot(second.xyz, direction), dot(first.xyz, direction));
  let weights = abs(slopes) * (0.25 * unitScale(max(abs(slopes.x), abs(slopes.y))));
  return select(vec2f(0), weights, (slopes.x < 0) != (slopes.y < 0));
}

fn liesOffEdgesAabb(box: Aabb, view: u32) -> bool {
  let padded = paddedForPlanes(box);
  if any(padded.lo - TINY_LENGTH > frusta[view].hi * SHRINK) | any(padded.hi + TINY_LENGTH < frusta[view].lo * SHRINK) {
    return true;
  }
  for (var e = 0u; e < frusta[view].edgeCount; e++) {
    let first = frusta[view].planes[frusta[view].edges[e].planes.x];
    let second = frusta[view].planes[frusta[view].edges[e].planes.y];
    var axis = vec3f(1, 0, 0);
    for (var k = 0; k < 3; k++) {
      let weights = mixParallelTo(first, second, axis);
      let plane = first * weights.x + second * weights.y;
      // The part along the axis is zero but for rounding, which a huge box would magnify.
      let foremost = select(padded.lo, padded.hi, plane.xyz > vec3f(0)) * (1 - axis);
      let terms = dot(abs(first.xyz) * weights.x + abs(second.xyz) * weights.y, abs(foremost));
      let offsets = dot(abs(vec2f(first.w, second.w)), weights * SHRINK);
      let slack = (terms + offsets) * (0.5 * ROUNDING_SLACK) + TINY_LENGTH;
      if dot(plane.xyz, foremost) + plane.w * SHRINK < -slack { return true; }
      axis = axis.zxy;
    }
  }
  return false;
}

fn liesOffEdgesDop(dop: Dop, view: u32) -> bool { return liesOffEdgesAabb(dop.axes, view); }

// The separating axes that are left after the frustum's faces: edge against edge, and the box's faces.
fn liesOffEdgesObb(box: Obb, view: u32) -> bool {
  let magnitude = sumOf(abs(shrunk(box.centre)) + halfSpan(shrunkColumns(box.axes)));
  if magnitude > 1e30 || frusta[view].edgeCount == 0u { return false; }
  var axes = mat3x3f(
    directionAndLength(box.axes[0]).xyz,
    directionAndLength(box.axes[1]).xyz,
    directionAndLength(box.axes[2]).xyz,
  );
  for (var k = 0; k < 3; k++) {
    let normal = 0.5 * directionAndLength(normalTo(axes[0], axes[1])).xyz;
    var lowest = LARGEST_FLOAT;
    var highest = -LARGEST_FLOAT;
    for (var e = 0u; e < frusta[view].edgeCount; e++) {
      let edge = frusta[view].edges[e];
      let first = frusta[view].planes[edge.planes.x];
      let second = frusta[view].planes[edge.planes.y];
      let weights = mixParallelTo(first, second, axes[0]);
      if obbBehindWeighted(box, first * weights.x + second * weights.y, weights.x + weights.y) { return true; }

      let t = vec2f(edge.start, edge.end);
      let heights = dot(normal, edge.origin) + dot(normal, edge.direction) * t;
      let slack = (sumOf(abs(edge.origin)) + abs(t)) * (0.5 * ROUNDING_SLACK);
      lowest = min(lowest, min(heights.x - slack.x, heights.y - slack.y));
      highest = max(highest, max(heights.x + slack.x, heights.y + slack.y));
    }
    if obbBehindWeighted(box, vec4f(normal, -lowest), 0.5) { return true; }
    if obbBehindWeighted(box, vec4f(-normal, highest), 0.5) { return true; }
    axes = cycled(axes);
  }
  return false;
}
