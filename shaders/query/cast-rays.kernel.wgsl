// Finds the first volume, or any, that one ray hits.
#include "../gpu/each-thread.wgsl"
#include "../tree/twin.wgsl"
#include "budget.wgsl"
#include "read-query.wgsl"

struct Params {
  takesAny: Flag,
  skips: u32,
  firstTask: u32,
  firstPause: u32,
  scoutBits: u32,
  budget: u32,
  threadBudget: u32,
  pauseAfter: u32,
}
@count var<uniform> queryCount: u32;
@bind var<storage> tree: array<vec4u>;
@bind var<storage> tasks: array<QueryTask>;
@span var<storage> queries: array<u32>;
@bind var<storage, read_write> ids: array<u32>;
@bind var<storage, read_write> distances: array<u32>;
@bind var<storage, read_write> barycentrics: array<vec2f>;
@bind var<storage, read_write> spending: Spending;
@bind var<storage, read_write> report: Report;

fn keepIfFirst(walk: ptr<function, TreeWalk>) {
  if comesBefore((*walk).steps, (*walk).id, (*walk).limit, (*walk).tieId) {
    (*walk).limit = (*walk).steps;
    (*walk).tieId = (*walk).id;
    pause.slot = (*walk).slot;
  }
}

// Returns the steps to the bounds of each leaf that the quick test of a triangle is unsure of; otherwise MISSED.
fn tryLeaves(walk: ptr<function, TreeWalk>, quickly: bool) -> vec4f {
  var unsure = vec4f(MISSED);
  loop {
    if takeLeaf(walk) {
      let toBounds = (*walk).steps;
#if $Kind == Triangle
      let triangle = volumeInSlot((*walk).map, (*walk).slot);
      var steps = quickStepsToTriangle((*walk).beam, triangle);
      if !quickly { steps = paddedStepsToTriangle((*walk).beam, triangle); }
      unsure = select(unsure, vec4f(toBounds), vec4(steps == UNSURE) & (vec4u((*walk).slot % BUCKET) == vec4u(0, 1, 2, 3)));
      (*walk).steps = select(max(steps, toBounds), MISSED, steps == UNSURE);
#else
      (*walk).steps = volumeStepsRay(walk, (*walk).slot, toBounds);
#end
      keepIfFirst(walk);
    }
    continuing { break if !hasLeaf(walk); }
  }
  return unsure;
}

fn hasEnough(walk: ptr<function, TreeWalk>) -> bool { return (params.takesAny != 0u) & ((*walk).tieId != $FREE_SLOTu); }

fn main(thread: u32) {
  let index = taskOf(thread);
  if index >= queryCount() { return; }
  let task = tasks[index];
  if skipsWorld(params.skips, task.world) || sitsOut(index) { return; }
  let ray = readRay(task.query);
  if !isValidRay(ray) && !isScout() { reportInvalid(task.query); }
  var walk: TreeWalk;
  startRayWalk(&walk, ray, TreeFilter(task.mask, task.ignoreGroup, task.world));
  if takeUp(&walk, index) {
    walk.tieId = ids[task.query];
    walk.limit = bitcast<f32>(distances[task.query]);
  }
  loop {
    // The padded test of a triangle stands outside this loop, so that lanes that are sure do not pay for it.
    loop {
      enterBucketRay(&walk);
      let unsure = tryLeaves(&walk, true);
      chargeAndLeaveBucket(&walk, hasEnough(&walk));
      walk.leafSteps = unsure;
      continuing { break if (walk.link == END) | hasLeaf(&walk); }
    }
#if $Kind == Triangle
    _ = tryLeaves(&walk, false);
#end
    continuing { break if (walk.link == END) | hasEnough(&walk); }
  }

  if hasEnough(&walk) { pause.link = END; }
  let isPaused = putAside(index);
  ids[task.query] = walk.tieId;
  distances[task.query] = distanceBitsOf(&walk, walk.limit, walk.tieId);
  if isPaused { distances[task.query] = bitcast<u32>(walk.limit); }
#if $Kind == Triangle
  barycentrics[task.query] = select(vec2f(0), barycentricsAt(walk.beam, volumeInSlot(walk.map, pause.slot), walk.limit), walk.tieId != $FREE_SLOTu);
#end
}
