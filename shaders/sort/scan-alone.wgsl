// Scans with a thread to a tile, for adapters where barriers are ruinous.
#include "../gpu/each-thread.wgsl"
#include "scan-level.wgsl"

fn main(tile: u32) { finishTile(tile, scanRun(tile * $SCAN_TILE, $SCAN_TILE, 0)); }
