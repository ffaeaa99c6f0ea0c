// Counts the first digit of each entry into counts[tile * DIGITS + digit], with a workgroup to a tile. The scatter of
// each digit counts the next, into another table, which must start at zero.
#include "../gpu/each-team.wgsl"
#include "digits.wgsl"

struct Params { shift: u32 }
@count var<uniform> entryCount: u32;
@bind var<storage> entries: array<vec2u>;
@bind var<storage, read_write> counts: array<u32>;
@bind var<storage, read_write> nextCounts: array<u32>;

var<workgroup> tileCounts: array<atomic<u32>, DIGITS>;

fn main(tile: u32, lane: u32) {
  let tiling = tilingTogether(entryCount());
  if tile >= tiling.tiles { return; }
  let end = min((tile + 1u) * tiling.size, entryCount());
  for (var at = tile * tiling.size + lane; at < end; at += TEAM) {
    atomicAdd(&tileCounts[digitOf(entries[at].x, params.shift)], 1u);
  }
  waitForTeam();
  for (var digit = lane; digit < DIGITS; digit += TEAM) {
    counts[tile * DIGITS + digit] = atomicLoad(&tileCounts[digit]);
    nextCounts[tile * DIGITS + digit] = 0u;
  }
}
