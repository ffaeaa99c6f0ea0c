// Proposes the smallest sphere around a mesh's collected points, by Yildirim's (2008) steps toward the
// farthest one. They also give a lower bound on the radius, which says when to stop.
#include "../gpu/each-thread.wgsl"
#include "meshes.wgsl"
#include "state.wgsl"

@bind var<storage> points: array<vec3f>;

const STEPS = 300;

// The farthest point, with its squared distance.
fn farthestFrom(centre: vec3f, first: u32, end: u32) -> vec4f {
  var farthest = vec4f(centre, 0);
  for (var at = first; at < end; at++) {
    let d = points[at] - centre;
    farthest = select(farthest, vec4f(points[at], dot(d, d)), dot(d, d) > farthest.w);
  }
  return farthest;
}

fn main(mesh: u32) {
  if fits[mesh].done != 0u { return; }
  let first = meshes[mesh].firstPoint;
  let end = first + fits[mesh].pointCount;
  var centre = farthestFrom(vec3f(0), first, end).xyz;
  var lowerBound = 0f;
  var best = vec4f(centre, LARGEST_FLOAT);
  for (var step = 0; step < STEPS && best.w > lowerBound * 1.0005; step++) {
    let farthest = farthestFrom(centre, first, end);
    if farthest.w < best.w { best = vec4f(centre, farthest.w); }
    let share = 0.5 * (1 - lowerBound / max(farthest.w, 1e-30));
    centre += (farthest.xyz - centre) * share;
    lowerBound = (1 - share) * (lowerBound + share * farthest.w);
  }
  fits[mesh].candidate.centre = fits[mesh].origin + best.xyz * inverseOfScale(fits[mesh].scale);
  fits[mesh].promised = sqrt(best.w);
}
