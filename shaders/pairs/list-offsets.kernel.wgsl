// Writes where each neighbour list starts, and reports the totals. Unless the lists are complete, all of them are empty.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../sort/prefix.wgsl"
#include "counters.wgsl"

struct Params { levels: vec4u, maxNeighbors: u32, room: u32, giveUpAfter: u32 }
@count var<uniform> queryCount: u32;
// The walks' `counters`.
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> offsets: array<u32>;
@bind var<storage, read_write> listCount: u32;
@bind var<storage, read_write> report: Report;

fn main(id: u32) {
  if id > queryCount() { return; }
  let needed = hitsNeeded(params.giveUpAfter);
  let fits = needed <= params.maxNeighbors && sums[RECORDED] <= params.room;
  let isComplete = fits && sums[STOPPED] == 0u && (atomicLoad(&report.flags) & STATUS_BAD_COUNT) == 0u;
  offsets[id] = select(0u, sumBefore(params.levels, id), isComplete);
  if id > 0u { return; }
  listCount = queryCount() + 1u;
  atomicStore(&report.written, select(0u, needed, isComplete));
  atomicStore(&report.needed, needed);
  reportFlag(sums[STOPPED] | select(STATUS_OVERFLOW, 0u, fits));
}
