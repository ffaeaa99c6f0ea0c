// Gives each visible object its draw, by level of detail, as an entry of (key, id) for the sort.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../gpu/read-volume.wgsl"
#include "words.wgsl"
#include "draw-table.wgsl"

// `eye.w` is 0 for an orthographic view, where distance does not matter.
struct Viewer { eye: vec4f, sizeScale: f32, minSize: f32 }

@span var<storage> drawIndex;
@bind var<uniform> viewers: array<Viewer, $MAX_VIEWS>;
@bind var<storage, read_write> entries: array<vec2u>;
@bind var<storage, read_write> entryCount: u32;

// Spheres around each shape, in sixteenths so that nothing overflows.
fn aroundSphere(sphere: Sphere) -> Sphere { return Sphere(sphere.centre / 16, sphere.radius / 16); }
fn aroundDop(dop: Dop) -> Sphere { return aroundAabb(dop.axes); }
fn aroundAabb(box: Aabb) -> Sphere {
  let lo = clampToFinite(box.lo) / 32;
  let hi = clampToFinite(box.hi) / 32;
  return Sphere(lo + hi, directionAndLength(hi - lo).w);
}
fn aroundObb(box: Obb) -> Sphere {
  let axes = box.axes * 0.0625;
  let lengths = vec3f(directionAndLength(axes[0]).w, directionAndLength(axes[1]).w, directionAndLength(axes[2]).w);
  return Sphere(box.centre / 16, directionAndLength(lengths).w);
}

fn chooseDraw(object: u32, viewer: Viewer) -> u32 {
  var draw = drawIndex[drawIndexAt(object)];
  if draw >= params.drawCount {
    if draw != $FREE_SLOTu { reportFlag(STATUS_BAD_INDEX); }
    return NO_DRAW;
  }
  if !$SIZED { return draw; }
  let around = around$Shape(load$Kind(readVolume(object)));
  let range = select(0.0625, directionAndLength(around.centre - viewer.eye.xyz / 16).w, viewer.eye.w != 0);
  // A size is under `limit` when radius * sizeScale / range is.
  let unit = range / viewer.sizeScale;
  if around.radius < viewer.minSize * unit { return NO_DRAW; }
  while draws[draw].coarser != draw && around.radius < draws[draw].coarserBelow * unit { draw = draws[draw].coarser; }
  return draw;
}

fn main(word: u32) {
  if word == 0u { entryCount = sumBefore(params.threads); }
  let view = word / params.wordsPerView;
  var place = sumBefore(word);
  for (var bits = marks[word]; bits != 0u; bits &= bits - 1u) {
    let object = (word % params.wordsPerView) * 32u + firstTrailingBit(bits);
    entries[place] = vec2u(drawKey(chooseDraw(object, viewers[view]), view), object);
    place++;
  }
}
