// Looks for two faces that clash. A thread takes one subtree of a job's walker, and goes down it only where a node
// comes near a bucket of the target. It stops at its first clash, or once an earlier thread of the job has one. So
// nothing is listed, and which thread wins does not depend on timing.
#include "../gpu/each-thread.wgsl"
#include "distance.wgsl"
#include "forest.wgsl"
#include "job.wgsl"
#include "probe.wgsl"
#option HAS_MARGIN: flag

// Each thread's subtree spans `span` buckets.
struct Params { jobCount: u32, span: u32 }
@bind var<storage> jobs: array<Job>;
@bind var<storage> walkerNodes: array<ForestNode>;
@bind var<storage> walkerFaces: array<Face>;
@bind var<storage> targetNodes: array<ForestNode>;
@bind var<storage> targetFaces: array<Face>;
// For each job, the complement of its earliest thread with a clash; for each such thread, the ids of the two faces.
@bind var<storage, read_write> winners: array<atomic<u32>>;
@bind var<storage, read_write> finds: array<vec2u>;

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

// The first bucket of the target, from the node `start` on, that the probe may reach; or NONE.
fn nextBucket(probe: Probe, start: u32) -> u32 {
  var link = start;
  var arrived = false;
  loop {
    let node = targetNodes[link];
    let isNear = mayReachBox(probe, node.lo, node.hi);
    arrived = isNear & (node.first == NONE);
    link = select(select(node.escape, node.first, isNear), link, arrived);
    continuing { break if arrived | (link == NONE); }
  }
  return link;
}

// The first face of the target, from the node `start` on, that clashes with a triangle; or NONE.
fn firstClash(corners: mat3x3f, mesh: Placement, margin: f32, start: u32) -> u32 {
  let probe = probeOf(corners, mat3x3f(), frameAlong(edgesOf(corners)), mesh, margin);
  var link = start;
  while link != NONE {
    link = nextBucket(probe, link);
    if link == NONE { break; }
    let first = firstFaceOf(link);
    var near = 0u;
    for (var k = 0u; k < FACES_IN_A_BUCKET; k++) {
      near |= u32(mayReachTriangle(probe, cornersOf(targetFaces[first + k]))) << k;
    }
    for (; near != 0u; near &= near - 1u) {
      let face = first + firstTrailingBit(near);
      let other = settledColumns(mesh.matrix * cornersOf(targetFaces[face]));
#if $HAS_MARGIN
      if trianglesWithin(corners, other, margin) { return face; }
#else
      if overlapTriangleTriangle(corners, other, margin) { return face; }
#end
    }
    link = targetNodes[link].escape;
  }
  return NONE;
}

fn main(thread: u32) {
  let jobIndex = jobOf(thread);
  if atomicLoad(&winners[jobIndex]) > ~thread { return; }
  let job = jobs[jobIndex];
  let linear = linearPart(job.walkerToJob);
  let shift = job.walkerToJob[3];
  let frame = frameAlong(linear);
  let mesh = Placement(job.targetToJob, frameAlong(job.targetToJob));
  let root = linkAt(job.targetFirstBucket, job.targetBuckets, 0, NONE);
  var link = linkAt(job.walkerFirstBucket, job.walkerBuckets, (thread - job.firstThread) * params.span, params.span);
  let end = walkerNodes[link].escape;

  while link != end && atomicLoad(&winners[jobIndex]) < ~thread {
    // Threads in lockstep each find their next bucket first, and then test faces together.
    var bucket = NONE;
    var reached = NONE;
    loop {
      let node = walkerNodes[link];
      let centre = linear * (0.5 * (node.lo + node.hi)) + shift;
      let axes = scaledColumns(linear, 0.5 * (node.hi - node.lo));
      reached = nextBucket(probeOf(thrice(centre), axes, frame, mesh, job.margin), root);
      bucket = select(NONE, link, (reached != NONE) & (node.first == NONE));
      link = select(node.escape, node.first, (reached != NONE) & (node.first != NONE));
      continuing { break if (bucket != NONE) | (link == end); }
    }
    if bucket == NONE { return; }
    for (var k = 0u; k < FACES_IN_A_BUCKET; k++) {
      let face = walkerFaces[firstFaceOf(bucket) + k];
      let other = firstClash(settledColumns(linear * cornersOf(face) + thrice(shift)), mesh, job.margin, reached);
      if other != NONE {
        finds[thread] = vec2u(face.id, targetFaces[other].id);
        atomicMax(&winners[jobIndex], ~thread);
        return;
      }
    }
  }
}
