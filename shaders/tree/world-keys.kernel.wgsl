// Puts each sorted object's world at the front of its key. One more stable sort then leaves each world in the curve's order.
#include "../gpu/each-thread.wgsl"
#include "worlds.wgsl"
#option ITEM_RUN: number

struct Params {}
@count var<uniform> objectCount: u32;
@span var<storage> worlds: array<u32>;
@bind var<storage, read_write> entries: array<vec2u>;

fn main(run: u32) {
  for (var slot = run * $ITEM_RUN; slot < min((run + 1u) * $ITEM_RUN, objectCount()); slot++) {
    let entry = entries[slot];
    entries[slot] = vec2u((rankOf(worlds[worldsAt(entry.y)]) << (32u - RANK_BITS)) | (entry.x >> RANK_BITS), entry.y);
  }
}
