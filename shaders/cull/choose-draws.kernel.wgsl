// Gives a run of one view's visible objects their draws, by level of detail, as entries of (key, id) for the sort.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/chosen.wgsl"
#include "counts.wgsl"
#include "draw-table.wgsl"
#option SIZED: flag
#option ITEM_RUN: number

struct Params { views: u32, viewStride: u32, drawCount: u32 }
@bind var<storage> counts: Counts;
@bind var<storage> visible: array<u32>;
@span var<storage> volumes: array<u32>;
@span var<storage> drawIndex: array<u32>;
@bind var<storage> draws: array<Draw>;
@bind var<uniform> viewers: array<Viewer, MAX_VIEWS>;
@bind var<storage, read_write> entries: array<vec2u>;
@bind var<storage, read_write> report: Report;

// The radius of a sphere around the hull.
fn radiusOf(hull: Hull) -> f32 {
  let scale = unitScale(largestEntry(hull.axes));
  let axes = settledColumns(hull.axes * scale);
  let square = dot(axes[0], axes[0]) + dot(axes[1], axes[1]) + dot(axes[2], axes[2]);
  return select(0f, sqrt(square), square > 0) * inverseOfScale(scale) + hull.radius;
}

fn chooseDraw(object: u32, viewer: Viewer) -> u32 {
  var draw = drawIndex[drawIndexAt(object)];
  if draw >= params.drawCount {
    if draw != $FREE_SLOTu { reportFlag(STATUS_BAD_INDEX); }
    return NO_DRAW;
  }
  draw = draws[draw].owner;
#if $SIZED
  let hull = hullOf$Shape(load$Kind(readVolume(object)));
  let radius = radiusOf(hull);
  let range = select(SHRINK, directionAndLength(hull.centre - shrunk(viewer.eye.xyz)).w, viewer.eye.w != 0);
  // A size is under `limit` when radius * sizeScale / range is.
  let unit = range / viewer.sizeScale;
  if viewer.minSize > 0 && radius < viewer.minSize * unit { return NO_DRAW; }
  while draws[draw].coarser != draw && radius < draws[draw].coarserBelow * unit { draw = draws[draw].coarser; }
#end
  return draw;
}

fn main(thread: u32) {
  let runs = (counts.objects + $ITEM_RUN - 1u) / $ITEM_RUN;
  if thread >= runs * params.views { return; }
  let view = thread / runs;
  let start = (thread % runs) * $ITEM_RUN;
  let end = min(start + $ITEM_RUN, counts.views[view].visible);
  let before = counts.views[view].before;
  let viewer = viewers[view];
  for (var rank = start; rank < end; rank++) {
    let object = visible[view * params.viewStride + rank];
    entries[before + rank] = vec2u(drawKey(chooseDraw(object, viewer), view), object);
  }
}
