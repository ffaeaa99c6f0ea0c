// One level of the scan: an exclusive sum within each tile, in place, and each tile's total to the
// level above, unless this is the top.
@param first: u32;
@param length: u32;
@param above: u32;
@bind var<storage, read_write> sums: array<u32>;

fn scanRun(start: u32, run: u32, before: u32) -> u32 {
  var total = before;
  for (var at = params.first + start; at < params.first + min(start + run, params.length); at++) {
    let value = sums[at];
    sums[at] = total;
    total += value;
  }
  return total;
}

fn finishTile(tile: u32, total: u32) {
  if params.length > $SCAN_TILE { sums[params.above + tile] = total; }
}
