// One level of an exclusive scan, in place, with a workgroup to a tile and a short run for each lane.
#include "../gpu/each-team.wgsl"
#include "lane-sums.wgsl"
#include "scan-level.wgsl"

struct Params { per: u32, times: u32, level: u32, first: u32, above: u32 }
@count var<uniform> itemCount: u32;
@bind var<storage, read_write> sums: array<u32>;

const RUN = SCAN_TILE / TEAM;

fn main(tile: u32, invocation: u32) {
  let length = levelLength();
  if tile * SCAN_TILE >= length { return; }
  let lane = orderedLane(invocation);
  let start = params.first + tile * SCAN_TILE + lane * RUN;
  let end = min(start + RUN, params.first + length);
  var own = 0u;
  for (var at = start; at < end; at++) { own += sums[at]; }
  let through = scanRun(start, end, sumBeforeLane(lane, own));
  if lane == TEAM - 1u { sums[params.above + tile] = through; }
}
