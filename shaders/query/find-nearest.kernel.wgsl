// Finds the volumes that are nearest to one point.
#include "../gpu/each-thread.wgsl"
#include "../tree/twin.wgsl"
#include "best.wgsl"
#include "budget.wgsl"
#include "read-query.wgsl"

struct Params {
  maxDistance: f32,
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
@bind var<storage, read_write> spending: Spending;
@bind var<storage, read_write> report: Report;

fn main(thread: u32) {
  let index = taskOf(thread);
  if index >= queryCount() { return; }
  let task = tasks[index];
  if skipsWorld(params.skips, task.world) || sitsOut(index) { return; }
  let words = readPoint(task.query);
  if statePoint(words) == VOLUME_INVALID && !isScout() { reportInvalid(task.query); }
  var walk: TreeWalk;
  startNearestWalk(&walk, loadPoint(words), params.maxDistance, TreeFilter(task.mask, task.ignoreGroup, task.world));
  let first = task.query * $NEAREST;
  let resumes = takeUp(&walk, index);
#for k in 0..$NEAREST
  best$k = Best(walk.limit, $FREE_SLOTu, 0);
  if resumes { best$k = Best(bitcast<f32>(distances[first + $k]), ids[first + $k], 0); }
#end
  keepIfAmongBest(&walk, NO_BEST);
  loop {
    enterBucketNearest(&walk);
    loop {
      if takeLeaf(&walk) && measureLeafNearest(&walk) { keepIfAmongBest(&walk, Best(walk.steps, walk.id, 0)); }
      continuing { break if !hasLeaf(&walk); }
    }
    chargeAndLeaveBucket(&walk, false);
    continuing { break if walk.link == END; }
  }

  let isPaused = putAside(index);
#for k in 0..$NEAREST
  ids[first + $k] = best$k.id;
  distances[first + $k] = distanceBitsOf(&walk, best$k, isPaused);
#end
}
