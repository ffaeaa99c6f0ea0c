// Copies each sorted entry's id into the pool, and into its draw's own region if it has one.
#include "../gpu/each-thread.wgsl"
#include "draw-table.wgsl"
#option ITEM_RUN: number

struct Params { maxDraws: u32, idsPerView: u32 }
@count var<uniform> entryCount: u32;
@bind var<storage> entries: array<vec2u>;
@bind var<storage> draws: array<Draw>;
@bind var<storage> stretches: array<Stretch>;
@bind var<storage, read_write> ids: array<u32>;
@bind var<storage, read_write> pool: array<u32>;

fn main(run: u32) {
  for (var at = run * $ITEM_RUN; at < min((run + 1u) * $ITEM_RUN, entryCount()); at++) {
    let entry = entries[at];
    let draw = drawOfKey(entry.x);
    pool[at] = entry.y;
    if draw == NO_DRAW || draws[draw].capacity == POOLED { continue; }
    let view = viewOfKey(entry.x);
    let rank = at - stretches[view * params.maxDraws + draw].start;
    if rank < draws[draw].capacity { ids[view * params.idsPerView + draws[draw].firstId + rank] = entry.y; }
  }
}
