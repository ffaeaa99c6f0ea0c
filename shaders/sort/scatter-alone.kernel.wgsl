// Moves entries to their places by one digit, with a thread to a tile.
#include "../gpu/each-thread.wgsl"
#include "digits.wgsl"
#include "prefix.wgsl"

struct Params { levels: vec4u, shift: u32, tiles: u32 }
@count var<uniform> entryCount: u32;
@bind var<storage> entries: array<vec2u>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> sorted: array<vec2u>;

fn main(tile: u32) {
  let size = tilingAlone(entryCount()).size;
  let end = min((tile + 1u) * size, entryCount());
  if tile * size >= end { return; }
  var places: array<u32, DIGITS>;
  for (var digit = 0u; digit < DIGITS; digit++) { places[digit] = sumBefore(params.levels, digit * params.tiles + tile); }
  for (var at = tile * size; at < end; at++) {
    let entry = entries[at];
    let digit = digitOf(entry.x, params.shift);
    let place = places[digit];
    places[digit] = place + 1u;
    sorted[place] = entry;
  }
}
