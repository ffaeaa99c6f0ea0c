// Entries that were sorted by world with their slots in the twin get their ids back. Notes those slots.
#include "../gpu/each-thread.wgsl"
#include "layout.wgsl"

struct Params {}
@count var<uniform> objectCount: u32;
@bind var<storage> twinLeaves: array<Leaf>;
@bind var<storage, read_write> entries: array<vec2u>;
@bind var<storage, read_write> slots: array<u32>;

fn main(slot: u32) {
  if slot >= objectCount() { return; }
  let entry = entries[slot];
  slots[slot] = entry.y;
  entries[slot] = vec2u(entry.x, twinLeaves[entry.y].id);
}
