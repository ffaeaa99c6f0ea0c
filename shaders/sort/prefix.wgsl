// Reads a prefix sum from `sums`. The scan leaves one level of partial sums for each tile, tile of
// tiles and so on, and readers add them up: that saves the dispatches that would carry them down.
@param firstSum: u32;
@param tileSums: u32;
@param topSums: u32;

fn sumBefore(index: u32) -> u32 {
  let tile = index / $SCAN_TILE;
  return sums[params.firstSum + index] + sums[params.tileSums + tile] + sums[params.topSums + tile / $SCAN_TILE];
}
