// Writes one find's id and distance to their outputs, which no other kernel of a search of parts has a binding left for.
#include "../gpu/each-thread.wgsl"
#include "task.wgsl"

struct Params { k: u32 }
@count var<uniform> queryCount: u32;
@bind var<storage> finds: array<Find>;
@bind var<storage, read_write> ids: array<u32>;
@bind var<storage, read_write> distances: array<u32>;

fn main(at: u32) {
  if at / params.k >= queryCount() { return; }
  ids[at] = finds[at].id;
  distances[at] = finds[at].distance;
}
