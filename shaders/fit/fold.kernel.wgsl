// Merges FOLD of a mesh's partial moments, `step` apart, into the first of them.
#include "../gpu/each-thread.wgsl"
#include "moments.wgsl"

struct Params { meshCount: u32, step: u32 }
@bind var<storage> meshes: array<Mesh>;
@bind var<storage, read_write> partials: array<Partial>;

fn main(run: u32) {
  let mesh = meshOfRun(run, params.meshCount);
  let end = min(run + params.step * FOLD, meshes[mesh + 1u].firstRun);
  if (run - meshes[mesh].firstRun) % (params.step * FOLD) == 0u && run + params.step < end {
    partials[run] = mergeEvery(run, end, params.step);
  }
}
