// Adds up one digit's counts over one band of tiles.
#include "../gpu/each-thread.wgsl"
#include "digits.wgsl"

struct Params {}
@count var<uniform> entryCount: u32;
@bind var<storage> counts: array<u32>;
@bind var<storage, read_write> bandCounts: array<u32>;

fn main(thread: u32) {
  let first = (thread / DIGITS) * TILES_IN_A_BAND;
  let tiles = tilingTogether(entryCount()).tiles;
  if first >= tiles { return; }
  var total = 0u;
  for (var tile = first; tile < min(first + TILES_IN_A_BAND, tiles); tile++) {
    total += counts[tile * DIGITS + thread % DIGITS];
  }
  bandCounts[thread] = total;
}
