// Takes a second look at a few marked objects in one view: clip planes, the exact test, classes and view masks.
#include "../gpu/each-thread.wgsl"
#include "../kinds/chosen.wgsl"
#include "marks.wgsl"
#option EXACT: flag
#option CLASSIFY: flag
// Objects that a thread takes: a power of two up to 32.
#option RUN: number

struct Params { views: u32, viewStride: u32 }
@count var<uniform> objectCount: u32;
@span var<storage> volumes: array<u32>;
@span var<storage> viewMasks: array<u32>;
@bind var<storage> frusta: array<Frustum>;
@bind var<storage, read_write> marks: array<atomic<u32>>;
@bind var<storage, read_write> sums: array<atomic<u32>>;
@bind var<storage, read_write> classes: array<u32>;

fn keepsMark(object: u32, view: u32) -> bool {
  let volume = load$Kind(readVolume(object));
#if $EXACT || $CLASSIFY
  let found = classify$Shape(volume, view);
#end
#if $CLASSIFY
  classes[view * params.viewStride + object] = found;
#end
  if viewMasksGiven() && (viewMasks[viewMasksAt(object)] & (1u << view)) == 0u { return false; }
#if $EXACT
  return found != OUTSIDE;
#else
  return passesPlanes$Shape(volume, view);
#end
}

fn main(thread: u32) {
  let runs = (objectCount() + $RUN - 1u) / $RUN;
  if thread >= runs * params.views { return; }
  let view = thread / runs;
  let start = (thread % runs) * $RUN;
  let end = min(start + $RUN, objectCount());
#if $CLASSIFY
  for (var object = start; object < end; object++) { classes[view * params.viewStride + object] = OUTSIDE; }
#end
  recheckMarks(view, start, end);
}
