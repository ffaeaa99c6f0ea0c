// Every kind, and the frustum tests that are the same for them all. Their overlap tests are in overlap.wgsl.
#include "sphere.wgsl"
#include "aabb.wgsl"
#include "obb.wgsl"
#include "dop.wgsl"
#include "point.wgsl"
#include "triangle.wgsl"

#for Each in Sphere Aabb Obb Dop Point Triangle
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
