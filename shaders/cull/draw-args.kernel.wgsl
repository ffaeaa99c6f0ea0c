// Finds each view's and draw's stretch of the sorted entries, and writes its indirect arguments.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "draw-table.wgsl"

struct Params { drawCount: u32, maxDraws: u32, usesFirstInstance: Flag }
@count var<uniform> entryCount: u32;
@bind var<storage> entries: array<vec2u>;
@bind var<storage> draws: array<Draw>;
@span var<storage, read_write> args: array<u32>;
@bind var<storage, read_write> stretches: array<Stretch>;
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

fn writeArgs(slot: u32, draw: Draw, instances: u32, firstInstance: u32) {
  let at = argsAt(slot);
  args[at] = draw.elements;
  args[at + 1u] = instances;
  args[at + 2u] = draw.firstElement;
  args[at + 3u] = select(firstInstance, draw.baseVertex, draw.indexed != 0u);
  args[at + 4u] = select(0u, firstInstance, draw.indexed != 0u);
}

fn main(slot: u32) {
  let view = slot / params.maxDraws;
  let index = slot % params.maxDraws;
  var draw = Draw();
  var stretch = Stretch();
  var capacity = 0u;
  if index < params.drawCount {
    draw = draws[index];
    capacity = draws[draw.owner].capacity;
    let start = entriesBefore(draw.owner, view);
    stretch = Stretch(start, entriesBefore(draw.owner, view + 1u) - start, select(0u, start, capacity == POOLED));
  }
  let written = min(stretch.length, capacity);
  stretches[slot] = stretch;
  writeArgs(slot, draw, written, stretch.offset * params.usesFirstInstance);
  if draw.owner != index || stretch.length == 0u { return; }
  atomicAdd(&report.written, written);
  atomicAdd(&report.needed, stretch.length);
  if written < stretch.length { reportFlag(STATUS_OVERFLOW); }
}
