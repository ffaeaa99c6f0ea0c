// Copies each leaf's volume into the tree, so that a query needs nothing else and finds neighbours side by side.
#include "../gpu/each-thread.wgsl"
#include "../kinds/chosen.wgsl"
#include "layout.wgsl"

struct Params { stride: u32 }
@count var<uniform> objectCount: u32;
@span var<storage> volumes: array<u32>;
// Only read, but a part of the same buffer as `copies`.
@bind var<storage, read_write> leaves: array<Leaf>;
@bind var<storage, read_write> copies: array<u32>;

fn main(slot: u32) {
  if slot >= objectCount() { return; }
  let words = readVolume(leaves[slot].id);
#for word in 0..$WORDS
  copies[slot * params.stride + $word] = words[$word];
#end
#if $Kind == Triangle
  // A triangle leaves words to spare. The last of each says which slot has the triangle with that index for its id.
  copies[(leaves[slot].id + 1u) * params.stride - 1u] = slot;
#end
}
