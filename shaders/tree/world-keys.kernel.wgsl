// Puts each sorted object's world at the front of its key. One more stable sort then leaves each world in the curve's order.
#include "../gpu/each-thread.wgsl"
#include "worlds.wgsl"
#option ITEM_RUN: number

// With `keepsSlots`, each entry takes its present slot in place of its id.
struct Params { keepsSlots: Flag }
@count var<uniform> objectCount: u32;
@span var<storage> worlds: array<u32>;
@bind var<storage, read_write> entries: array<vec2u>;

fn main(run: u32) {
  for (var slot = run * $ITEM_RUN; slot < min((run + 1u) * $ITEM_RUN, objectCount()); slot++) {
    let entry = entries[slot];
    let rank = rankOf(worlds[worldsAt(entry.y)]);
    // No other rank has both its top bits set, so what is in every world can keep most of its key.
    let key = select((rank << (32u - RANK_BITS)) | (entry.x >> RANK_BITS), 0xc0000000u | (entry.x >> 2u), rank == EVERY_RANK);
    entries[slot] = vec2u(key, select(entry.y, slot, params.keepsSlots != 0u));
  }
}
