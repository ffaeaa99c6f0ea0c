// Tries the axes of a few sampled boxes as the tree's frame, and takes those that bound the sample most tightly,
// if they clearly beat the world's. One team.
#include "../gpu/each-team.wgsl"
#include "../kinds/chosen.wgsl"
#include "frame.wgsl"
#include "sample.wgsl"

struct Params {}
@count var<uniform> objectCount: u32;
@span var<storage> volumes: array<u32>;
@bind var<storage, read_write> frame: Frame;
#if $COOPERATIVE
var<workgroup> scratch: SampledBoxes;
#else
@bind var<storage, read_write> scratch: SampledBoxes;
#end

// Scores are sums of logarithms, in these parts of a doubling.
const DOUBLING = 256u;

// The best scores, inverted, with the winning sample in the low bits.
var<workgroup> tightest: atomic<u32>;
var<workgroup> mostCentral: atomic<u32>;

fn logarithm(value: f32) -> u32 { return bitcast<u32>(value) / (0x800000u / DOUBLING); }

fn looseness(axes: mat3x3f) -> u32 {
  var total = 0u;
  for (var other = 0u; other < FRAME_SAMPLES; other++) {
    let extents = extentsIn(axes, scratch.axes[other]) + 0x1p-12f;
    total += logarithm(extents.x * extents.y * extents.z);
  }
  return total;
}

// Rounding grows with the distance from the frame's origin, so that must not be an outlier.
fn remoteness(centre: vec3f) -> u32 {
  var total = 0u;
  for (var other = 0u; other < FRAME_SAMPLES; other++) {
    total += logarithm(max(sumOf(abs(scratch.centres[other].xyz - centre)) * scratch.centres[other].w, TINY_LENGTH));
  }
  return total;
}

fn main(group: u32, lane: u32) {
  for (var slot = lane; slot < FRAME_SAMPLES; slot += TEAM) {
    let object = sampledObject(slot, FRAME_SAMPLES, objectCount(), 0);
    scratch.axes[slot] = mat3x3f();
    scratch.centres[slot] = vec4f();
    if object == $FREE_SLOTu || !isSolid$Kind(readVolume(object)) { continue; }
    let hull = hullOf$Shape(load$Kind(readVolume(object)));
    scratch.axes[slot] = hull.axes * unitScale(largestEntry(hull.axes));
    scratch.centres[slot] = vec4f(hull.centre, 1);
  }
  waitForTeam();
  for (var slot = lane; slot < FRAME_SAMPLES; slot += TEAM) {
    if scratch.centres[slot].w == 0 { continue; }
    atomicMax(&tightest, ~(looseness(frameAlong(scratch.axes[slot])) * FRAME_SAMPLES + slot));
    atomicMax(&mostCentral, ~(remoteness(scratch.centres[slot].xyz) * FRAME_SAMPLES + slot));
  }
  waitForTeam();
  if lane > 0u { return; }
  let best = ~atomicLoad(&tightest);
  let turned = best / FRAME_SAMPLES + FRAME_SAMPLES * DOUBLING / 2u < looseness(WORLD_AXES);
  let origin = scratch.centres[~atomicLoad(&mostCentral) % FRAME_SAMPLES].xyz;
  frame = Frame(origin, u32(turned), frameAlong(scratch.axes[best % FRAME_SAMPLES]));
}
