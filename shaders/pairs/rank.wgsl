// Sorts the sample along each axis, and finds its median size, by counting what comes before each entry.
#include "../gpu/each-thread.wgsl"
#include "survey.wgsl"

fn main(slot: u32) {
  let own = survey.samples[slot].centre;
  if own.w < 0 { return; }
  var ranks = vec4u(0);
  var solid = 0u;
  for (var other = 0u; other < params.samples; other++) {
    let centre = survey.samples[other].centre;
    let before = (centre < own) | ((centre == own) & vec4(other < slot));
    ranks += vec4u(before & vec4(centre.w >= 0));
    solid += u32(centre.w >= 0);
  }
  let halfSize = survey.samples[slot].halfSize;
#repeat axis 3
  survey.knots[$axis * SAMPLES + ranks[$axis]] = own[$axis];
  survey.knotSizes[$axis * SAMPLES + ranks[$axis]] = halfSize[$axis];
#end
  if ranks.w == solid / 2u {
    survey.medianSize = own.w;
    survey.solidSamples = solid;
  }
}
