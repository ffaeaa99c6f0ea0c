// Finds each view's and draw's stretch of the sorted entries, and writes its indirect arguments.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../lib/outputs.wgsl"
#include "draw-table.wgsl"

struct Params { drawCount: u32 }
@count var<uniform> entryCount: u32;
@bind var<storage> entries: array<vec2u>;
@bind var<storage> draws: array<Draw>;
@bind var<storage, read_write> args: array<DrawIndexedArgs>;
// Where the stretch starts, and how long it is.
@bind var<storage, read_write> stretches: array<vec2u>;
@bind var<storage, read_write> report: Report;

fn entriesBefore(draw: u32, view: u32) -> u32 {
  var lo = 0u;
  var hi = entryCount();
  while lo < hi {
    let middle = (lo + hi) / 2u;
    let key = entries[middle].x;
    if drawOfKey(key) < draw || (drawOfKey(key) == draw && viewOfKey(key) < view) { lo = middle + 1u; }
    else { hi = middle; }
  }
  return lo;
}

fn main(slot: u32) {
  let view = slot / params.drawCount;
  let index = slot % params.drawCount;
  let draw = draws[index];
  let start = entriesBefore(index, view);
  let needed = entriesBefore(index, view + 1u) - start;
  let written = min(needed, draw.capacity);
  stretches[slot] = vec2u(start, needed);
  // With a zero base vertex these are also the arguments of a draw without indices.
  args[slot] = DrawIndexedArgs(draw.elements, written, draw.firstElement, bitcast<i32>(draw.baseVertex), 0);
  atomicAdd(&report.written, written);
  atomicAdd(&report.needed, needed);
  if written < needed { reportFlag(STATUS_OVERFLOW); }
}
