// Keeps each mesh's candidate if it is the best so far, and lists the mesh for this round unless it is done.
#include "../gpu/each-thread.wgsl"
#include "../gpu/gpu-count.wgsl"
#include "compare.wgsl"
#include "unfinished.wgsl"

struct Params { round: u32, alwaysKeep: Flag, meshesInAGroup: u32 }
@bind var<storage, read_write> slabs: array<u32>;
@bind var<storage, read_write> fits: array<Fit>;
@bind var<storage, read_write> unfinished: array<atomic<u32>>;

fn main(mesh: u32) {
  let fit = withCandidateCompared(mesh, params.alwaysKeep != 0u);
  fits[mesh].candidate.lo = fit.candidate.lo;
  fits[mesh].candidate.hi = fit.candidate.hi;
  fits[mesh].best = fit.best;
  fits[mesh].done = fit.done;
  if fit.done != 0u { return; }
  for (var word = 0u; word < GROUP_WORDS; word++) { slabs[slabsAt(mesh, MEASURED) + word] = 0u; }
  let slot = atomicAdd(&unfinished[unfinishedCountAt(params.round)], 1u);
  atomicStore(&unfinished[FIRST_UNFINISHED + slot], mesh);
  if slot % params.meshesInAGroup != 0u { return; }
  let group = slot / params.meshesInAGroup;
  let args = params.round * ROUND_WORDS;
  if group < MAX_GROUPS_IN_A_ROW { atomicMax(&unfinished[args], group + 1u); }
  if group % MAX_GROUPS_IN_A_ROW == 0u {
    atomicMax(&unfinished[args + 1u], group / MAX_GROUPS_IN_A_ROW + 1u);
    atomicMax(&unfinished[args + 2u], 1u);
  }
}
