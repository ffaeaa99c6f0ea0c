// Writes for each job the two triangles that its winning thread found, or FREE_SLOT twice. If it DESCRIBES them, it adds the
// shortest way between them, and what the parts' boxes alone can tell.
#include "../gpu/each-thread.wgsl"
#include "race.wgsl"
#include "triangles.wgsl"
#option GAP: flag
#option DESCRIBES: flag
#export Witness DOUBTFUL SHALLOW WALKER_STICKS_OUT TARGET_STICKS_OUT

struct Witness { point: vec3f, gap: f32, walkerTriangle: u32, targetTriangle: u32, flags: u32 }
const DOUBTFUL = 1u;
// A move by the tolerance parts the boxes, so neither part goes into the other or through it.
const SHALLOW = 2u;
// That part is somewhere more than the tolerance outside the other.
const WALKER_STICKS_OUT = 4u;
const TARGET_STICKS_OUT = 8u;

struct Params {}
@bind var<storage> jobs: array<Job>;
@bind var<storage> parts: array<Part>;
@bind var<storage> walkerSet: array<vec4u>;
@bind var<storage> targetSet: array<vec4u>;
@bind var<storage, read_write> race: Race;
@bind var<storage> finds: array<Find>;
@bind var<storage, read_write> witnesses: array<Witness>;

fn meshQuad(at: u32) -> vec4u {
  if at >= TARGET_SET { return targetSet[at - TARGET_SET]; }
  return walkerSet[at];
}

// Along the axes of `other`. A mesh touches every face of its box, so it reaches at least as far as the whole of one face.
fn flagsOfBoxes(own: PlacedBox, other: PlacedBox, tolerance: f32, sticksOut: u32) -> u32 {
  let frame = frameAlong(other.axes);
  let spans = magnitudesOfColumns(transpose(frame) * own.axes);
  let beyond = abs((own.centre - other.centre) * frame) - extentsIn(frame, other.axes);
  let reach = spans[0] + spans[1] + spans[2];
  let leastReach = 2 * max(spans[0], max(spans[1], spans[2])) - reach;
  return select(0, SHALLOW, smallestOf(reach - beyond) <= tolerance) | select(0, sticksOut, largestOf(beyond + leastReach) > tolerance);
}

fn main(index: u32) {
  witnesses[index] = Witness(vec3f(0), 0, $FREE_SLOTu, $FREE_SLOTu, 0);
  let lead = atomicLoad(&race.leads[index]);
  if lead == 0u { return; }
  let job = jobs[index];
#if $GAP
  var thread = job.firstThread;
  while bitcast<u32>(finds[thread].gap) != ~lead && thread + 1u < job.firstThread + 4u * job.sharedNodes { thread++; }
#else
  let thread = ~lead;
#end
  let found = finds[thread];
  let walker = placedWalker(job, parts[job.walkerPart]);
  let other = placedTarget(job, parts[job.targetPart]);
  var witness = Witness(vec3f(0), 0, readFace(walker.mesh, found.walkerFace).triangle, readFace(other.mesh, found.targetFace).triangle, 0);
#if $DESCRIBES
  let bridge = bridgeBetween(placedFace(walker, found.walkerFace), placedFace(other, found.targetFace));
  witness.point = bridge.middle;
  witness.gap = bridge.length;
  witness.flags = (found.isDoubtful * DOUBTFUL)
    | flagsOfBoxes(walker.box, other.box, job.tolerance, WALKER_STICKS_OUT)
    | flagsOfBoxes(other.box, walker.box, job.tolerance, TARGET_STICKS_OUT);
#end
  witnesses[index] = witness;
}
