// Where a walk puts its hits for a list of pairs. counters.wgsl says how they find their places.
#include "queue.wgsl"
#option LISTS: flag

#if !$LISTS
alias Found = vec2u;
const BOTH_WAYS = false;

fn append(task: Task, count: u32, firstRank: u32) -> bool {
  let firstSlot = atomicAdd(&counters[FOUND], count);
  let fitting = min(count, params.room - min(firstSlot, params.room));
  var hits = queuedAt(0);
  var at = 0u;
  for (var done = 0u; done < fitting; done++) {
    if hits.bits == 0u {
      at++;
      hits = queuedAt(at);
    }
    found[firstSlot + done] = hitAt(hits) + vec2u(task.owner * GROUP, markOfTree());
    atomicStore(&counters[RANKS + firstSlot + done], firstRank + done);
    hits.bits &= hits.bits - 1u;
  }
  return firstSlot + count <= params.giveUpAfter;
}

fn finish(task: Task, count: u32) {
  atomicStore(&counters[params.firstCount + task.owner], count);
  if params.resumes != 0u && count > 0u { atomicAdd(&counters[params.firstCount + task.group], count); }
}
#end
