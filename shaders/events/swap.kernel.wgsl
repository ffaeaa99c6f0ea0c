// Copies a few pairs into the sort's entries with their ids swapped. The sort goes by the first, so two rounds of this
// and the sort leave the pairs ascending.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "state.wgsl"
#option ITEM_RUN: number

struct Params {}
@count var<uniform> pairCount: u32;
@span var<storage> pairs: array<u32>;
@bind var<storage, read_write> entries: array<vec2u>;
@bind var<storage, read_write> report: Report;

fn main(run: u32) {
  var bits = 0u;
  for (var at = run * $ITEM_RUN; at < min((run + 1u) * $ITEM_RUN, pairCount()); at++) {
    let pair = vec2u(pairs[pairsAt(at)], pairs[pairsAt(at) + 1u]);
    entries[at] = pair.yx;
    bits |= pair.x | pair.y;
  }
  if (bits >> ID_BITS) != 0u { reportFlag(STATUS_BAD_INDEX); }
}
