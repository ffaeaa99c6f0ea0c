// Moves each pair to its repeatable place, as object ids, and reports the totals. After an overflow the
// pairs that fitted stay in the order in which they were found.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../lib/outputs.wgsl"
#include "../sort/prefix.wgsl"
#include "tally.wgsl"

@param oneSet: u32;
// Zero, or the serial of the encode that should have built the static set.
@param staticSerial: u32;
@param consumerGroupSize: u32;
@param maxGroups: u32;
@bind var<uniform> staticReport: PassStatus;
@bind var<storage> queries: array<Leaf>;
@bind var<storage> leaves: array<Leaf>;
@bind var<storage> found: array<vec2u>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> pairs: array<vec2u>;
@bind var<storage, read_write> dispatch: DispatchArgs;

fn reportTotals(written: u32, needed: u32) {
  if needed > params.giveUpAfter { reportFlag(STATUS_STOPPED_EARLY); }
  if params.staticSerial == 0u {
    atomicStore(&report.written, written);
    atomicStore(&report.needed, needed);
    if needed > written { reportFlag(STATUS_OVERFLOW); }
  } else {
    atomicStore(&report.staticWritten, written);
    atomicStore(&report.staticNeeded, needed);
    if needed > written { reportFlag(STATUS_STATIC_OVERFLOW); }
    if staticReport.serial != params.staticSerial { reportFlag(STATUS_STATIC_MISSING); }
    reportFlag(staticReport.flags);
    atomicAdd(&report.invalid, staticReport.invalid);
    atomicMax(&report.firstInvalid, staticReport.firstInvalid);
  }
  // An indirect dispatch that is too wide does nothing at all, so a long one is folded into rows.
  let groups = (written + params.consumerGroupSize - 1u) / params.consumerGroupSize;
  let rows = max((groups + params.maxGroups - 1u) / params.maxGroups, 1u);
  dispatch = DispatchArgs((groups + rows - 1u) / rows, rows, 1);
}

fn main(thread: u32) {
  let needed = sums[FOUND];
  let written = min(needed, params.maxPairs);
  if thread == 0u { reportTotals(written, needed); }
  let turns = (written + params.threads - 1u) / params.threads;
  let step = select(1u, params.threads, $ITEM_RUN == 1);
  let first = select(thread * turns, thread, $ITEM_RUN == 1);
  for (var slot = first; slot < min(first + turns * step, written); slot += step) {
    let pair = found[slot];
    var place = slot;
    if needed == written { place = sumBefore(threadOf(pair.x, pair.y)) + sums[RANKS + slot]; }
    let ids = vec2u(queries[pair.x].id, leaves[pair.y].id);
    pairs[place] = select(ids, ids.yx, params.oneSet != 0u && ids.x > ids.y);
  }
}
