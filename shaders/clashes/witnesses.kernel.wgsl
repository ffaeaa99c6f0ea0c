// Writes for each job the two faces that its winning thread found, or FREE_SLOT twice.
#include "../gpu/each-thread.wgsl"
#include "race.wgsl"

struct Params {}
@bind var<storage, read_write> race: Race;
@bind var<storage> finds: array<vec2u>;
@bind var<storage, read_write> witnesses: array<vec2u>;

fn main(job: u32) {
  witnesses[job] = vec2u($FREE_SLOTu);
  let winner = atomicLoad(&race.winners[job]);
  if winner != 0u { witnesses[job] = finds[~winner]; }
}
