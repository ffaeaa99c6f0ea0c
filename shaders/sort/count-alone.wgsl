// Counts digits with a thread to a tile.
#include "../gpu/each-thread.wgsl"
#include "digit.wgsl"

@bind var<storage, read_write> sums: array<u32>;

fn main(tile: u32) {
  if itemCount() == 0u { return; }
  var counts: array<u32, DIGITS>;
  let end = tileEnd(tile);
  for (var at = tile * params.tileSize; at < end; at++) { counts[digitOf(entries[at].x)]++; }
  for (var digit = 0u; digit < DIGITS; digit++) { sums[digit * params.tiles + tile] = counts[digit]; }
}
