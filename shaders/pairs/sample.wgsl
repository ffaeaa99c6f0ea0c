// Takes one object from each stretch of the input, at a scrambled place so that no pattern in the
// input lines up with the sample.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "bounds.wgsl"
#include "survey.wgsl"

@bind var<storage, read_write> fineCount: u32;

fn main(slot: u32) {
  let count = itemCount();
  let whole = count / params.samples;
  let extra = count % params.samples;
  let stretch = whole + u32(slot < extra);
  var sample = Sample(vec4f(-1), vec3f(0));
  if stretch > 0u {
    let words = readVolume(slot * whole + min(slot, extra) + ((slot * slot * 0x9e3779b1u) >> 8u) % stretch);
    if isSolid$Kind(words) {
      let placing = placingOf$Shape(load$Kind(words));
      sample = Sample(vec4f(placing.centre, max(largestOf(placing.halfSize), 0)), placing.halfSize);
    }
  }
  survey.samples[slot] = sample;
  if slot == 0u {
    survey.solidSamples = 0u;
    atomicStore(&survey.collisions, 0u);
    fineCount = 0u;
  }
  for (var at = slot; at < HASH_SLOTS; at += params.samples) { atomicStore(&survey.cellCounts[at], 0u); }
}
