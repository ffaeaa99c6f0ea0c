// Adds the label of each query to the worklist.
#include "../gpu/each-thread.wgsl"
#include "../tree/read-label.wgsl"
#include "counters.wgsl"

struct Params { corners: u32, indexBytes: u32, firstQueryLabel: u32 }
@count var<uniform> queryCount: u32;
@span var<storage> worlds: array<u32>;
@byteSpan var<storage> indices: array<u32>;
@bind var<storage, read_write> worklist: array<vec2u>;
@bind var<storage, read_write> report: Report;

fn main(query: u32) {
  if query >= queryCount() || queryId(query) == $FREE_SLOTu { return; }
  let label = readLabel(queryId(query));
  worklist[params.firstQueryLabel + 2u * query] = label.xy;
  worklist[params.firstQueryLabel + 2u * query + 1u] = label.zw;
}
