// Moves entries to their sorted places with a thread to a tile.
#include "../gpu/each-thread.wgsl"
#include "digit.wgsl"
#include "prefix.wgsl"

@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> sorted: array<vec2u>;

fn main(tile: u32) {
  let end = tileEnd(tile);
  if tile * params.tileSize >= end { return; }
  var places: array<u32, DIGITS>;
  for (var digit = 0u; digit < DIGITS; digit++) { places[digit] = sumBefore(digit * params.tiles + tile); }
  for (var at = tile * params.tileSize; at < end; at++) {
    let entry = entries[at];
    let digit = digitOf(entry.x);
    let place = places[digit];
    places[digit] = place + 1u;
    sorted[place] = entry;
  }
}
