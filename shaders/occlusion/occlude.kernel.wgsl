// Unmarks those of a few objects in one view that lie wholly behind a pyramid's depth.
#include "../cull/marks.wgsl"
#include "../gpu/each-thread.wgsl"
#include "../kinds/chosen.wgsl"
#include "may-show.wgsl"
// Objects that a thread takes: a power of two up to 32.
#option RUN: number

struct Params { view: u32, serial: u32, seesAll: Flag }
@count var<uniform> objectCount: u32;
@bind var<uniform> depthView: DepthView;
@span var<storage> volumes: array<u32>;
@bind var<storage> pyramid: Pyramid;
@bind var<storage, read_write> marks: array<atomic<u32>>;
@bind var<storage, read_write> sums: array<atomic<u32>>;

fn keepsMark(object: u32, view: u32) -> bool {
  let hull = hullOf$Shape(load$Kind(readVolume(object)));
  return mayShow(footprintOf(hull, depthView.toClip, vec4f(0)), params.seesAll != 0u);
}

fn main(run: u32) {
  // A pyramid whose commands have not run yet hides nothing.
  if run * $RUN >= objectCount() || pyramid.serial != params.serial { return; }
  recheckMarks(params.view, run * $RUN, min((run + 1u) * $RUN, objectCount()));
}
