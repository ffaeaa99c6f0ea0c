// Makes the best of each mesh's searches its next candidate.
#include "../gpu/each-thread.wgsl"
#include "state.wgsl"
#include "searches.wgsl"

fn main(mesh: u32) {
  if fits[mesh].done != 0u { return; }
  var best = searches[mesh * SEARCHES];
  for (var k = 1u; k < SEARCHES; k++) {
    if searches[mesh * SEARCHES + k].cost < best.cost { best = searches[mesh * SEARCHES + k]; }
  }
  fits[mesh].candidate.axes = axesOf(best);
  fits[mesh].promised = best.cost;
}
