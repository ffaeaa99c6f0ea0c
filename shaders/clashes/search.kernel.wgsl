// Looks for two faces that clash. A thread takes one subtree of a job's walker, and goes down it only where a node
// comes near a bucket of the target. It stops at its first clash, or once an earlier thread of the job has one. So
// nothing is listed, and which thread wins does not depend on timing. A thread that runs out of steps notes its place, and
// goes on from exactly there in the next submit.
#include "../gpu/each-thread.wgsl"
#include "../kinds/overlap.wgsl"
#include "forest.wgsl"
#include "job.wgsl"
#include "probe.wgsl"
#include "race.wgsl"
#option HAS_MARGIN: flag
#export Place

// A node of the walker and, once that is a bucket that has `reached` one of the target, a face in it; otherwise NONE.
// `next` is the node of the target to try the one or the other against.
struct Place { thread: u32, link: u32, face: u32, reached: u32, next: u32 }

// Each thread's subtree spans `span` buckets.
struct Params { jobCount: u32, span: u32, threadSteps: i32, submitSteps: u32, resumes: Flag, readAt: u32, writeAt: u32 }
@bind var<storage> jobs: array<Job>;
@bind var<storage> walkerNodes: array<ForestNode>;
@bind var<storage> walkerFaces: array<Face>;
@bind var<storage> targetNodes: array<ForestNode>;
@bind var<storage> targetFaces: array<Face>;
@bind var<storage, read_write> race: Race;
// For each thread with a clash, the ids of the two faces.
@bind var<storage, read_write> finds: array<vec2u>;
// Two lists, which take turns: the threads that paused in the last submit, and those that do in this one.
@bind var<storage, read_write> places: array<Place>;

// A step is about the work of trying one node.
const STEPS_IN_A_TEST = select(16u, 64u, $HAS_MARGIN);
var<private> stepsLeft: i32;

fn jobOf(thread: u32) -> u32 {
  var low = 0u;
  var high = params.jobCount;
  while high - low > 1u {
    let middle = (low + high) / 2u;
    let isLater = jobs[middle].firstThread > thread;
    high = select(high, middle, isLater);
    low = select(middle, low, isLater);
  }
  return low;
}

// The first bucket of the target, from the node `start` on, that the probe may reach; or NONE. If the steps run out, it is
// the node to start from next time.
fn nextBucket(probe: Probe, start: u32) -> u32 {
  var link = start;
  var arrived = false;
  var left = stepsLeft;
  loop {
    let node = targetNodes[link];
    let isNear = mayReachBox(probe, node.lo, node.hi);
    arrived = isNear & (node.first == NONE);
    link = select(select(node.escape, node.first, isNear), link, arrived);
    left--;
    continuing { break if arrived | (link == NONE) | (left <= 0); }
  }
  stepsLeft = left;
  return link;
}

fn thrice(point: vec3f) -> mat3x3f { return mat3x3f(point, point, point); }

// The first face of the target, from the node `next` on, that clashes with a triangle; or NONE. Moves `next` on.
fn firstClash(corners: mat3x3f, mesh: Placement, margin: f32, next: ptr<function, u32>) -> u32 {
  let probe = probeOf(corners, mat3x3f(), frameAlong(edgesOf(corners)), mesh, margin);
  loop {
    *next = nextBucket(probe, *next);
    if (*next == NONE) | (stepsLeft <= 0) { break; }
    let first = firstFaceOf(*next);
    var near = 0u;
    for (var k = 0u; k < FACES_IN_A_BUCKET; k++) {
      near |= u32(mayReachTriangle(probe, cornersOf(targetFaces[first + k]))) << k;
    }
    stepsLeft -= i32(FACES_IN_A_BUCKET + STEPS_IN_A_TEST * countOneBits(near));
    for (; near != 0u; near &= near - 1u) {
      let face = first + firstTrailingBit(near);
      let other = settledColumns(mesh.matrix * cornersOf(targetFaces[face]));
      if overlapTriangleTriangle(corners, other, margin) { return face; }
    }
    *next = targetNodes[*next].escape;
    continuing { break if *next == NONE; }
  }
  return NONE;
}

fn main(invocation: u32) {
  var at = Place(invocation, NONE, NONE, NONE, NONE);
  if params.resumes != 0u { at = places[params.readAt + invocation]; }
  let thread = at.thread;
  let jobIndex = jobOf(thread);
  if atomicLoad(&race.winners[jobIndex]) > ~thread { return; }
  let job = jobs[jobIndex];
  let linear = linearPart(job.walkerToJob);
  let shift = job.walkerToJob[3];
  let frame = frameAlong(linear);
  let mesh = Placement(job.targetToJob, frameAlong(job.targetToJob));
  let root = linkAt(job.targetFirstBucket, job.targetBuckets, 0, NONE);
  let top = linkAt(job.walkerFirstBucket, job.walkerBuckets, (thread - job.firstThread) * params.span, params.span);
  let end = walkerNodes[top].escape;
  if params.resumes == 0u { at = Place(thread, top, NONE, NONE, root); }
  var next = at.next;
  let steps = select(0, params.threadSteps, atomicLoad(&race.steps) < params.submitSteps);
  stepsLeft = steps;

  while at.link != end && stepsLeft > 0 && atomicLoad(&race.winners[jobIndex]) < ~thread {
    // Threads in lockstep each find their next bucket first, and then test faces together.
    while (at.face == NONE) & (at.link != end) & (stepsLeft > 0) {
      let node = walkerNodes[at.link];
      let centre = linear * (0.5 * (node.lo + node.hi)) + shift;
      let axes = scaledColumns(linear, 0.5 * (node.hi - node.lo));
      at.reached = nextBucket(probeOf(thrice(centre), axes, frame, mesh, job.margin), next);
      let isNear = at.reached != NONE;
      let stays = isNear & ((node.first == NONE) | (stepsLeft <= 0));
      at.face = select(NONE, 0u, stays & (stepsLeft > 0));
      at.link = select(select(node.escape, node.first, isNear), at.link, stays);
      next = select(root, at.reached, stays);
    }
    while (at.face < FACES_IN_A_BUCKET) & (stepsLeft > 0) {
      let face = walkerFaces[firstFaceOf(at.link) + at.face];
      let other = firstClash(settledColumns(linear * cornersOf(face) + thrice(shift)), mesh, job.margin, &next);
      if other != NONE {
        finds[thread] = vec2u(face.id, targetFaces[other].id);
        atomicMax(&race.winners[jobIndex], ~thread);
        atomicAdd(&race.steps, u32(steps - stepsLeft));
        return;
      }
      at.face += u32(next == NONE);
      next = select(next, at.reached, next == NONE);
    }
    if at.face == FACES_IN_A_BUCKET {
      at = Place(thread, walkerNodes[at.link].escape, NONE, NONE, NONE);
      next = root;
    }
  }
  atomicAdd(&race.steps, u32(steps - stepsLeft));
  if at.link != end && atomicLoad(&race.winners[jobIndex]) < ~thread {
    places[params.writeAt + atomicAdd(&race.paused, 1u)] = Place(thread, at.link, at.face, at.reached, next);
  }
}
