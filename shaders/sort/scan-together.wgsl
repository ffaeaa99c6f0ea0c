// Scans with a workgroup to a tile: each lane sums a short run, and the lanes' sums are scanned in
// workgroup memory (Hillis and Steele, 1986).
#include "../gpu/each-tile.wgsl"
#include "scan-level.wgsl"

const RUN = $SCAN_TILE / LANES;
var<workgroup> laneSums: array<u32, LANES>;

fn main(tile: u32, lane: u32) {
  let start = tile * $SCAN_TILE + lane * RUN;
  var own = 0u;
  for (var at = start; at < min(start + RUN, params.length); at++) { own += sums[params.first + at]; }
  var through = own;
  for (var reach = 1u; reach < LANES; reach *= 2u) {
    laneSums[lane] = through;
    workgroupBarrier();
    if lane >= reach { through += laneSums[lane - reach]; }
    workgroupBarrier();
  }
  scanRun(start, RUN, through - own);
  if lane == LANES - 1u { finishTile(tile, through); }
}
