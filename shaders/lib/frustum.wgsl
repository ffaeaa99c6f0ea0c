// A view, as `packFrusta` writes it. Tests that take a `view` read `frusta: array<Frustum>`, which the kernel binds.
#include "float.wgsl"
#export Frustum FrustumEdge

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

// Weights for the mix of an edge's two planes that is parallel to `direction`, or zero if there is none.
// Any non-negative mix has the whole frustum in front of it, so rounding here can lose nothing.
fn mixParallelTo(first: vec4f, second: vec4f, direction: vec3f) -> vec2f {
  let slopes = vec2f(dot(second.xyz, direction), dot(first.xyz, direction));
  let weights = abs(slopes) * (0.25 * unitScale(max(abs(slopes.x), abs(slopes.y))));
  return select(vec2f(0), weights, (slopes.x < 0) != (slopes.y < 0));
}
