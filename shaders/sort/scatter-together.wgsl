// Moves entries to their sorted places with a workgroup to a tile, an entry a lane each round. Lanes
// with the same digit find each other through a bit mask, which keeps the sort stable without subgroups.
#include "../gpu/each-tile.wgsl"
#include "digit.wgsl"
#include "prefix.wgsl"

@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> sorted: array<vec2u>;

const MASK_WORDS = LANES / 32u;
var<workgroup> holders: array<atomic<u32>, DIGITS * MASK_WORDS>;
var<workgroup> places: array<u32, DIGITS>;

fn main(tile: u32, lane: u32) {
  let end = tileEnd(tile);
  if tile * params.tileSize >= end { return; }
  for (var digit = lane; digit < DIGITS; digit += LANES) { places[digit] = sumBefore(digit * params.tiles + tile); }
  let ownWord = lane / 32u;
  let ownBit = 1u << (lane % 32u);
  for (var start = tile * params.tileSize; start < end; start += LANES) {
    let busy = start + lane < end;
    let entry = entries[min(start + lane, end - 1u)];
    let digit = digitOf(entry.x);
    if busy { atomicOr(&holders[ownWord * DIGITS + digit], ownBit); }
    workgroupBarrier();
    var before = 0u;
    var total = 0u;
    for (var word = 0u; word < MASK_WORDS; word++) {
      let mask = atomicLoad(&holders[word * DIGITS + digit]);
      if word == ownWord { before = total + countOneBits(mask & (ownBit - 1u)); }
      total += countOneBits(mask);
    }
    if busy { sorted[places[digit] + before] = entry; }
    workgroupBarrier();
    atomicStore(&holders[ownWord * DIGITS + digit], 0u);
    if busy && before == 0u { places[digit] += total; }
    workgroupBarrier();
  }
}
