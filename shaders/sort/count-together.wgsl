// Counts digits with a workgroup to a tile.
#include "../gpu/each-tile.wgsl"
#include "digit.wgsl"

@bind var<storage, read_write> sums: array<u32>;

var<workgroup> counts: array<atomic<u32>, DIGITS>;

fn main(tile: u32, lane: u32) {
  if itemCount() == 0u { return; }
  let end = tileEnd(tile);
  for (var at = tile * params.tileSize + lane; at < end; at += LANES) {
    atomicAdd(&counts[digitOf(entries[at].x)], 1u);
  }
  workgroupBarrier();
  for (var digit = lane; digit < DIGITS; digit += LANES) {
    sums[digit * params.tiles + tile] = atomicLoad(&counts[digit]);
  }
}
