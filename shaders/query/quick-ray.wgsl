// A quick test of a ray against the blocks of a tree. It is padded, so it passes a few that the exact test would not.
#include "../tree/forks.wgsl"
#include "beam.wgsl"

// `padding` is in steps, for each axis. Steps are counted up to the horizon: what lies beyond may be tried needlessly, but
// is not lost.
struct QuickRay { start: vec3f, inverse: vec3f, padding: vec3f, first: f32, horizon: f32 }

// `start` is shrunk, and may be off by `blur` on each axis. No block reaches past `extent`.
fn quickRayFor(start: vec3f, direction: vec3f, first: f32, blur: f32, extent: f32) -> QuickRay {
  let farthest = FORK_EXTENT / 8;
  let away = largestOf(abs(start));
  let reach = max(extent + away, 0x1p-2f);
  // Blocks that were cut down to FORK_EXTENT say nothing to a ray that comes from out there, so it tries them all.
  if away > farthest || (first < -farthest && 4 * reach > farthest) { return QuickRay(vec3f(0), vec3f(0), vec3f(FARTHEST), first, first); }
  let horizon = min(4 * reach, farthest);
  // An axis that is slower than this counts as that fast, with room for the difference up to the horizon.
  let slowest = reach * 0x1p-122f;
  let inverse = settled(select(vec3f(1), vec3f(-1), direction < vec3f(0)) / max(abs(direction), vec3f(slowest)));
  let drift = select(vec3f(0), vec3f(4 * horizon), abs(direction) <= vec3f(slowest));
  // The test's own slack only works for steps that are not negative.
  let behind = clamp(-first, 0, horizon) * (6 * ROUNDING_SLACK);
  return QuickRay(start, inverse, settled((blur + TINY_LENGTH) * abs(inverse) + drift + behind), first - abs(first) * (3 * ROUNDING_SLACK), horizon);
}

fn firstStepWithin(ray: QuickRay, enters: vec3f, exits: vec3f) -> f32 {
  let enter = min(max(largestOf(enters) * (1 - 3 * ROUNDING_SLACK), ray.first), ray.horizon);
  return select(MISSED, enter, enter <= smallestOf(exits));
}

// No more than the steps to the block, or MISSED.
fn quickStepsToBlock(ray: QuickRay, box: Block) -> f32 {
  let offset = settled(box.centre - ray.start);
  let halves = fma(box.half, abs(ray.inverse), ray.padding);
  return firstStepWithin(ray, fma(offset, ray.inverse, -halves), fma(offset, ray.inverse, halves));
}

// The same for bounds in a frame that is not turned.
fn quickStepsToBounds(ray: QuickRay, bounds: Bounds) -> f32 {
  let falls = ray.inverse < vec3f(0);
  let toNear = settled(fma(withinForkExtent(select(bounds.lo, bounds.hi, falls)), vec3f(SHRINK), -ray.start));
  let toFar = settled(fma(withinForkExtent(select(bounds.hi, bounds.lo, falls)), vec3f(SHRINK), -ray.start));
  return firstStepWithin(ray, fma(toNear, ray.inverse, -ray.padding), fma(toFar, ray.inverse, ray.padding));
}
