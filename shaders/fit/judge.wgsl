// Keeps each mesh's candidate if it is the best so far, and clears the way for the next measurement.
#include "../gpu/each-thread.wgsl"
#include "verdict.wgsl"

fn main(mesh: u32) {
  fits[mesh] = judged(mesh);
  resetSlabs(mesh, MEASURED);
}
