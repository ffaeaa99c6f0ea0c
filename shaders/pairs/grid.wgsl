// Lays out one axis of the grid. The gap between neighbouring samples counts for its width in objects,
// but for no more than one: cells need be no finer than what they hold, and empty space gets few.
#include "../gpu/each-thread.wgsl"
#include "survey.wgsl"

fn main(axis: u32) {
  let first = axis * SAMPLES;
  var place = 0f;
  survey.knotPlaces[first] = 0;
  for (var knot = first + 1u; knot < first + survey.solidSamples; knot++) {
    let gap = 0.5 * (survey.knots[knot] - survey.knots[knot - 1u]);
    let size = min(survey.knotSizes[knot], survey.knotSizes[knot - 1u]);
    place += gap / max(max(gap, size), 1e-37);
    survey.knotPlaces[knot] = place;
  }
  survey.lengths[axis] = place;
}
