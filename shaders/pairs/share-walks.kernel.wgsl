// Decides into how many slices each long walk is cut, and sizes the dispatches that follow.
#include "../gpu/each-thread.wgsl"
#include "../gpu/gpu-count.wgsl"
#include "counters.wgsl"
#export LEAST_POOL

// `mostShared` is the room for slices.
struct Params { group: u32, mostShared: u32, leastSlice: u32 }
@count var<uniform> queryCount: u32;
@bind var<storage> nodes: TreeNodes;
@bind var<storage> counters: array<u32>;
@bind var<uniform> sharedLaunches: Launches;
@bind var<uniform> ownerLaunches: Launches;
@bind var<storage, read_write> sharing: Sharing;
@bind var<storage, read_write> sharedCount: GpuCount;
@bind var<storage, read_write> ownerCount: GpuCount;

const LEAST_POOL = 16000u;

fn main(launch: u32) {
  let groups = dividedUp(queryCount(), params.group);
  let buckets = nodes.header.bucketCount;
  let longWalks = select(counters[LONG_WALKS], 0u, counters[STOPPED] != 0u);
  // A slice costs a short walk even if it holds nothing, so there are no more of them than of ordinary walks.
  let pool = min(max(max(groups, buckets * BUCKET / params.group), LEAST_POOL), params.mostShared);
  let slices = max(min(pool / max(longWalks, 1u), dividedUp(buckets, params.leastSlice)), 1u);
  let tasks = longWalks * slices;
  sharedCount.workgroups[launch] = workgroupsFor(tasks, sharedLaunches[launch]);
  ownerCount.workgroups[launch] = workgroupsFor(groups + tasks, ownerLaunches[launch]);
  if launch > 0u { return; }
  sharing = Sharing(slices, groups, counters[FOUND]);
  sharedCount.count = tasks;
  ownerCount.count = groups + tasks;
}
