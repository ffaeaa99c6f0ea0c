// Merges FOLD of a mesh's partial moments, `step` apart, into the first of them.
#include "../gpu/each-thread.wgsl"
#include "meshes.wgsl"
#include "partial.wgsl"

@param step: u32;

fn main(run: u32) {
  let mesh = meshOfRun(run);
  let end = min(run + params.step * $FOLD, meshes[mesh + 1u].firstRun);
  if (run - meshes[mesh].firstRun) % (params.step * $FOLD) == 0u && run + params.step < end {
    partials[run] = mergeEvery(run, end, params.step);
  }
}
