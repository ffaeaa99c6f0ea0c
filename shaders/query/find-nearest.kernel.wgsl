// Finds the volumes that are nearest to one point.
#include "../gpu/each-thread.wgsl"
#include "ordered-walk.wgsl"
#include "task.wgsl"
#option NEAREST: number

struct Params { maxDistance: f32, budget: u32 }
@count var<uniform> queryCount: u32;
@bind var<storage> tree: array<vec4u>;
@bind var<storage> tasks: array<QueryTask>;
@span var<storage> queries: array<u32>;
@bind var<storage, read_write> ids: array<u32>;
@bind var<storage, read_write> distances: array<u32>;
@bind var<storage, read_write> spent: atomic<u32>;
@bind var<storage, read_write> report: Report;

// The best so far, nearest first. They are indexed only by constants, and so stay in registers.
var<private> bestSteps: array<f32, $NEAREST>;
var<private> bestIds: array<u32, $NEAREST>;

// Each place keeps the nearer of its own and the one passed along.
fn insert(givenSteps: f32, givenId: u32) {
  var steps = givenSteps;
  var id = givenId;
#for k in 0..$NEAREST
  {
    let moves = comesBefore(steps, id, bestSteps[$k], bestIds[$k]);
    let keptSteps = select(bestSteps[$k], steps, moves);
    let keptId = select(bestIds[$k], id, moves);
    steps = select(steps, bestSteps[$k], moves);
    id = select(id, bestIds[$k], moves);
    bestSteps[$k] = keptSteps;
    bestIds[$k] = keptId;
  }
#end
}

fn main(thread: u32) {
  if thread >= queryCount() { return; }
  let task = tasks[thread];
  let at = queriesAt(task.query);
  let words = PackedPoint(queries[at], queries[at + 1u], queries[at + 2u]);
  if statePoint(words) == VOLUME_INVALID { reportInvalid(task.query); }
  var walk: TreeWalk;
  startNearestWalk(&walk, loadPoint(words), params.maxDistance, TreeFilter(task.mask, task.ignoreGroup, task.world));
#for k in 0..$NEAREST
  bestSteps[$k] = walk.limit;
  bestIds[$k] = $FREE_SLOTu;
#end
  loop {
    enterBucketNearest(&walk);
    loop {
      if takeLeaf(&walk) && measureLeafNearest(&walk) { insert(walk.steps, walk.id); }
      walk.limit = bestSteps[$NEAREST - 1];
      walk.tieId = bestIds[$NEAREST - 1];
      continuing { break if !hasLeaf(&walk); }
    }
    if !chargeVisits(walk.visits, params.budget) { walk.waiting = 0u; }
    walk.visits %= VISITS_IN_A_CHARGE;
    leaveBucket(&walk);
    continuing { break if walk.link == END; }
  }

  let first = task.query * $NEAREST;
#for k in 0..$NEAREST
  ids[first + $k] = bestIds[$k];
  distances[first + $k] = select(bitcast<u32>(distanceOf(bestSteps[$k], walk.beam.range)), INFINITY_BITS, bestIds[$k] == $FREE_SLOTu);
#end
}
