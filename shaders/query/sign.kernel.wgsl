// Makes the distance negative to each of a point's nearest parts that wraps it.
#include "../gpu/each-thread.wgsl"
#include "budget.wgsl"
#include "parts.wgsl"
#include "read-query.wgsl"

struct Params { k: u32, firstTask: u32, firstPause: u32, scoutBits: u32, budget: u32, threadBudget: u32, pauseAfter: u32 }
@count var<uniform> queryCount: u32;
@bind var<storage> tree: array<vec4u>;
@bind var<storage> meshes: array<vec4u>;
@bind var<storage> tasks: array<QueryTask>;
@span var<storage> queries: array<u32>;
@bind var<storage, read_write> finds: array<Find>;
@bind var<storage, read_write> spending: Spending;
@bind var<storage, read_write> report: Report;

fn main(thread: u32) {
  let index = taskOf(thread);
  if index >= queryCount() || sitsOut(index) || isStopped() { return; }
  let query = tasks[index].query;
  let point = loadPoint(readPoint(query));
  // A pause's link is one more than the place in the answer.
  let link = takeUpPause(index);
  var walk = WindingWalk(FIRST_PLACE, 0, 0);
  if link != END { walk = WindingWalk(pause.place, pause.value, 0); }
  for (var rank = max(link, 1u) - 1u; rank < params.k; rank++) {
    let at = query * params.k + rank;
    let find = finds[at];
    if find.id == $FREE_SLOTu { break; }
    if find.distance == 0u { continue; }
    let view = partSeenFrom(readTreeMap(), find.id, point).view;
    let wrapping = wrappingOf(view);
    var verdict = Verdict();
    while (walk.place != NO_PLACE) & !verdict.stops & !verdict.pauses {
      walk = windOn(view, wrapping, walk);
      verdict = charge(walk.visits);
      walk.visits %= VISITS_IN_A_CHARGE;
    }
    if verdict.pauses { pause = Pause(rank + 1u, 0, walk.place, 0, walk.winding); }
    if verdict.stops | verdict.pauses { break; }
    if wraps(walk.winding) { finds[at].distance = find.distance | SIGN_BIT; }
    walk = WindingWalk(FIRST_PLACE, 0, walk.visits);
  }
  _ = putAside(index);
}
