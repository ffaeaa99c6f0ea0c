// Copies each sorted entry's id into its draw's region.
#include "../gpu/each-thread.wgsl"
#include "draw-table.wgsl"
#option ITEM_RUN: number

struct Params { drawCount: u32, idsPerView: u32 }
@count var<uniform> entryCount: u32;
@bind var<storage> entries: array<vec2u>;
@bind var<storage> draws: array<Draw>;
@bind var<storage> stretches: array<vec2u>;
@bind var<storage, read_write> ids: array<u32>;

fn main(run: u32) {
  for (var at = run * $ITEM_RUN; at < min((run + 1u) * $ITEM_RUN, entryCount()); at++) {
    let entry = entries[at];
    let draw = drawOfKey(entry.x);
    if draw == NO_DRAW { continue; }
    let view = viewOfKey(entry.x);
    let rank = at - stretches[view * params.drawCount + draw].x;
    if rank < draws[draw].capacity { ids[view * params.idsPerView + draws[draw].firstId + rank] = entry.y; }
  }
}
