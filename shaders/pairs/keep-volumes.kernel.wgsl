// Copies a static set's volumes, packed and by id, which is an order that its tree and that tree's twin can share.
#include "../gpu/each-thread.wgsl"
#include "../kinds/chosen.wgsl"

struct Params {}
@count var<uniform> objectCount: u32;
@span var<storage> volumes: array<u32>;
@bind var<storage, read_write> kept: array<u32>;

fn main(id: u32) {
  if id >= objectCount() { return; }
  let words = readVolume(id);
#for word in 0..$WORDS
  kept[id * $WORDS + $word] = words[$word];
#end
}
