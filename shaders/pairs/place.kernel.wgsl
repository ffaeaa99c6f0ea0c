// Moves each pair to its repeatable place, as object ids, and reports the totals. After an overflow the pairs that
// fitted stay in the order in which they were found.
#include "../gpu/each-thread.wgsl"
#include "../gpu/gpu-count.wgsl"
#include "../gpu/report.wgsl"
#include "../gpu/share.wgsl"
#include "../sort/prefix.wgsl"
#include "counters.wgsl"
#include "hit-id.wgsl"
#option WITHIN_SET: flag

struct Params {
  levels: vec4u,
  group: u32,
  slices: u32,
  anyShared: Flag,
  firstLongWalk: u32,
  maxPairs: u32,
  giveUpAfter: u32,
  dispatchSize: u32,
}
@bind var<uniform> sharing: Sharing;
@bind var<storage> leaves: array<Leaf>;
@bind var<storage> twinLeaves: array<Leaf>;
@bind var<storage> worklist: array<vec2u>;
@bind var<storage> found: array<vec2u>;
// The walks' `counters`.
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> pairs: array<vec2u>;
@bind var<storage, read_write> dispatch: DispatchArgs;
@bind var<storage, read_write> report: Report;

fn reportTotals(written: u32, needed: u32) {
  atomicStore(&report.written, written);
  atomicStore(&report.needed, needed);
  reportFlag(sums[STOPPED] | select(0u, STATUS_OVERFLOW, needed > written));
  dispatch = dispatchArgsFor(written, params.dispatchSize);
}

fn writePair(place: u32, query: u32, leaf: u32) {
#if $WITHIN_SET
  let ids = vec2u(leaves[query].id, leaves[leaf].id);
  pairs[place] = vec2u(min(ids.x, ids.y), max(ids.x, ids.y));
#else
  pairs[place] = vec2u(queryId(query), idOfHit(leaf % IN_TWIN, leaf));
#end
}

fn main(thread: u32) {
  let needed = hitsNeeded(params.giveUpAfter);
  let written = min(needed, params.maxPairs);
  if thread == 0u { reportTotals(written, needed); }
  let groupBits = firstLeadingBit(params.group);
  let firstShared = select(written, min(sharing.foundBefore, written), params.anyShared != 0u);

  let first = shareOf(thread, params.threads, 0, firstShared);
  for (var slot = first.first; slot < first.end; slot += first.step) {
    let owner = found[slot].x >> groupBits;
    let place = select(slot, sumBefore(params.levels, owner) + sums[RANKS + slot], needed == written);
    writePair(place, found[slot].x - ((owner - owner / params.slices) << groupBits), found[slot].y);
  }

  // A long walk's count takes in those of its slices, whose pairs come last among its own.
  let later = shareOf(thread, params.threads, firstShared, written);
  for (var slot = later.first; slot < later.end; slot += later.step) {
    let owner = found[slot].x >> groupBits;
    let walk = (owner - sharing.firstOwner) / sharing.slices;
    let group = readLongWalk(params.firstLongWalk + walk).group;
    let fromHereOn = sumBefore(params.levels, sharing.firstOwner + (walk + 1u) * sharing.slices) - sumBefore(params.levels, owner);
    let place = select(slot, sumBefore(params.levels, group + 1u) - fromHereOn + sums[RANKS + slot], needed == written);
    writePair(place, found[slot].x - ((owner - group) << groupBits), found[slot].y);
  }
}
