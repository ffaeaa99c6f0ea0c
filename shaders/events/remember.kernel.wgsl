// Makes the new list the known one, unless the encode was flagged. That is decided here and not on the host, since an encode
// may also never be submitted.
#include "../gpu/each-thread.wgsl"
#include "state.wgsl"
#option ITEM_RUN: number

struct Params {}
@count var<uniform> pairCount: u32;
@bind var<storage> report: PassStatus;
@bind var<storage> sorted: array<vec2u>;
@bind var<storage, read_write> known: array<vec2u>;
@bind var<storage, read_write> state: TrackerState;

fn main(run: u32) {
  if report.flags != 0u { return; }
  if run == 0u { state.known = pairCount(); }
  for (var at = run * $ITEM_RUN; at < min((run + 1u) * $ITEM_RUN, pairCount()); at++) { known[at] = sorted[at]; }
}
