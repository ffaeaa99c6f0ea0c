// Exclusive sums over the lanes of a team. All lanes call `orderedLane` once, to learn their place in the
// order of those sums, and then `sumBeforeLane` together.
#include "../gpu/each-team.wgsl"
#option SUBGROUPS: flag

var<workgroup> laneSums: array<u32, TEAM>;

#if $SUBGROUPS
enable subgroups;

var<workgroup> lanesPlaced: atomic<u32>;

// WGSL does not say which invocations form a subgroup, so each subgroup claims a stretch of lanes.
fn orderedLane(invocation: u32) -> u32 {
  let size = subgroupAdd(1u);
  let rank = subgroupExclusiveAdd(1u);
  var first = 0u;
  if rank == 0u { first = atomicAdd(&lanesPlaced, size); }
  return subgroupAdd(first) + rank;
}

fn sumBeforeLane(lane: u32, value: u32) -> u32 {
  let size = subgroupAdd(1u);
  let rank = subgroupExclusiveAdd(1u);
  laneSums[lane] = select(0u, subgroupAdd(value), rank == 0u);
  waitForTeam();
  var earlier = 0u;
  for (var other = rank; other < lane - rank; other += size) { earlier += laneSums[other]; }
  waitForTeam();
  return subgroupAdd(earlier) + subgroupExclusiveAdd(value);
}
#else
fn orderedLane(invocation: u32) -> u32 { return invocation; }

#if $COOPERATIVE
// Hillis and Steele (1986).
fn sumBeforeLane(lane: u32, value: u32) -> u32 {
  var through = value;
  for (var reach = 1u; reach < TEAM; reach *= 2u) {
    laneSums[lane] = through;
    waitForTeam();
    if lane >= reach { through += laneSums[lane - reach]; }
    waitForTeam();
  }
  return through - value;
}
#else
fn sumBeforeLane(lane: u32, value: u32) -> u32 { return 0u; }
#end
#end
