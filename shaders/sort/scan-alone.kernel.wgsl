// One level of an exclusive scan, in place, with a thread to a tile.
#include "../gpu/each-thread.wgsl"
#include "scan-level.wgsl"

struct Params { per: u32, times: u32, level: u32, first: u32, above: u32 }
@count var<uniform> itemCount: u32;
@bind var<storage, read_write> sums: array<u32>;

fn main(tile: u32) {
  let end = params.first + levelLength();
  let start = params.first + tile * SCAN_TILE;
  if start < end { sums[params.above + tile] = scanRun(start, min(start + SCAN_TILE, end), 0); }
}
