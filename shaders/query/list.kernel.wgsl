// Lists the rays or points, in sorted order if there is one, each with its filter.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../tree/worlds.wgsl"
#include "task.wgsl"

struct Params { sorted: Flag }
@count var<uniform> queryCount: u32;
@bind var<storage> entries: array<vec2u>;
@span var<storage> masks: array<u32>;
@span var<storage> ignoreGroups: array<u32>;
@span var<storage> queryWorlds: array<u32>;
@bind var<storage, read_write> tasks: array<QueryTask>;
@bind var<storage, read_write> report: Report;

fn main(at: u32) {
  if at >= queryCount() { return; }
  if at == 0u { reportWritten(queryCount()); }
  var task = QueryTask(at, 0xffffffff, 0, $EVERY_WORLDu);
  if params.sorted != 0u { task.query = entries[at].y; }
  if masksGiven() { task.mask = masks[masksAt(task.query)]; }
  if ignoreGroupsGiven() { task.ignoreGroup = ignoreGroups[ignoreGroupsAt(task.query)]; }
  if queryWorldsGiven() { task.world = queryWorlds[queryWorldsAt(task.query)]; }
  if rankOf(task.world) == BAD_RANK { reportFlag(STATUS_BAD_INDEX); }
  tasks[at] = task;
}
