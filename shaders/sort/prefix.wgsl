// Reads a prefix sum from the kernel's `sums`. The scan leaves each tile's total on a level above, and readers
// add the levels up: that saves the dispatches that would carry them down.
#export SCAN_TILE

const SCAN_TILE = 1024u;

// `levels` says where the values, their tiles' totals, and the totals of tiles of those start. Its last number is 1
// if the tiles' totals were scanned too. The highest level is short, and is never scanned.
fn sumBefore(levels: vec4u, index: u32) -> u32 {
  var sum = sums[levels.x + index];
  var tile = index / SCAN_TILE;
  var top = levels.y;
  if levels.w != 0u {
    sum += sums[levels.y + tile];
    tile /= SCAN_TILE;
    top = levels.z;
  }
  for (var before = 0u; before < tile; before++) { sum += sums[top + before]; }
  return sum;
}
