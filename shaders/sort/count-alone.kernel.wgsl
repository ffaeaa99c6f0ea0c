// Counts one digit of each entry into sums[digit * tiles + tile], with a thread to a tile.
#include "../gpu/each-thread.wgsl"
#include "digits.wgsl"

// `tiles` is how many the scan makes room for.
struct Params { shift: u32, tiles: u32 }
@count var<uniform> entryCount: u32;
@bind var<storage> entries: array<vec2u>;
@bind var<storage, read_write> sums: array<u32>;

fn main(tile: u32) {
  if entryCount() == 0u { return; }
  let size = tilingAlone(entryCount()).size;
  var counts: array<u32, DIGITS>;
  let end = min((tile + 1u) * size, entryCount());
  for (var at = tile * size; at < end; at++) { counts[digitOf(entries[at].x, params.shift)]++; }
  for (var digit = 0u; digit < DIGITS; digit++) { sums[digit * params.tiles + tile] = counts[digit]; }
}
