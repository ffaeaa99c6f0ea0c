// Keeps each thread and each dispatch of rays or points short. Walks charge their visits to the kernel's `spending`, and
// all stop once that is over `params.budget`. One that goes over `threadBudget`, or finds the total over `pauseAfter`,
// is stopped too; but with RESUMES it only pauses, and a later submit takes it up.
#include "../gpu/report.wgsl"
#include "ordered-walk.wgsl"
#include "task.wgsl"
#option RESUMES: flag
#export Pause Progress VISITS_IN_A_CHARGE

// Few walks are long enough to touch the shared total at all.
const VISITS_IN_A_CHARGE = 1024u;

// `leftFrom` is the complement of the first task that has more to do, and `leftTo` is one past the last.
struct Progress {
  charges: atomic<u32>,
  scoutCharges: atomic<u32>,
  isStopped: atomic<u32>,
  leftFrom: atomic<u32>,
  leftTo: atomic<u32>,
  padding: u32,
}
// The node to go on from. The best hits so far wait in the outputs, with steps for distances. `slot` is that of a ray's,
// or of the part that the walk is in; then it has got to `place` there, and has found `value` at `face`.
struct Pause { link: u32, slot: u32, place: u32, face: u32, value: f32 }
struct Spending { progress: Progress, pauses: array<Pause> }

// As a pause's link. One that was cleared has not started.
const FINISHED = 0xffffffffu;

var<private> ownCharges: u32;
// Its link is END unless the walk has paused.
var<private> pause: Pause;

// Scouts run ahead of the other threads, and each stands for 2^scoutBits tasks. No regular pattern picks them.
fn isScout() -> bool { return params.scoutBits > 0u; }
fn taskOf(thread: u32) -> u32 {
  return params.firstTask + (thread << params.scoutBits) + (((thread * 0x9e3779b9u) >> 16u) & ((1u << params.scoutBits) - 1u));
}

struct Verdict { stops: bool, pauses: bool }

// Charges the whole thousands among some visits.
fn charge(visits: u32) -> Verdict {
  let charges = visits / VISITS_IN_A_CHARGE;
  var verdict = Verdict();
  if charges > 0u {
    ownCharges += charges;
    var spent: u32;
    if isScout() {
      spent = atomicAdd(&spending.progress.scoutCharges, charges) + charges;
    } else {
      spent = atomicAdd(&spending.progress.charges, charges) + charges;
    }
    if spent > params.budget { atomicStore(&spending.progress.isStopped, 1u); }
    let isLong = (ownCharges > params.threadBudget) | (spent > params.pauseAfter);
    verdict.stops = (spent > params.budget) | (isLong & !$RESUMES);
    verdict.pauses = isLong & !verdict.stops;
    if verdict.stops { reportFlag(STATUS_OVER_BUDGET); }
  }
  return verdict;
}

// Charges a walk's visits, and ends it if it must. Then leaves the bucket.
fn chargeAndLeaveBucket(walk: ptr<function, TreeWalk>, isDone: bool) {
  let verdict = charge((*walk).visits);
  (*walk).visits %= VISITS_IN_A_CHARGE;
  if verdict.stops | isDone { endWalk(walk); }
  leaveBucket(walk);
#if $RESUMES
  if verdict.pauses {
    pause.link = nextNode(walk);
    endWalk(walk);
  }
#end
}

#if $RESUMES
// Reads a task's pause, and gives the link that it had.
fn takeUpPause(task: u32) -> u32 {
  pause = spending.pauses[task - params.firstPause];
  let link = pause.link;
  pause.link = END;
  return link;
}

// Whether a task has nothing to do in this submit.
fn sitsOut(task: u32) -> bool {
  if spending.pauses[task - params.firstPause].link == FINISHED { return true; }
  if atomicLoad(&spending.progress.charges) <= min(params.pauseAfter, params.budget) { return false; }
  noteLeft(task);
  return true;
}

fn noteLeft(task: u32) {
  atomicMax(&spending.progress.leftFrom, ~task);
  atomicMax(&spending.progress.leftTo, task + 1u);
}

// Notes where a task stands, and tells whether it has more to do.
fn putAside(task: u32) -> bool {
  let isPaused = pause.link != END;
  if isPaused { noteLeft(task); } else { pause.link = FINISHED; }
  spending.pauses[task - params.firstPause] = pause;
  return isPaused;
}

fn isStopped() -> bool { return false; }
#else
fn takeUpPause(task: u32) -> u32 { return END; }
fn sitsOut(task: u32) -> bool { return false; }
fn putAside(task: u32) -> bool { return false; }
fn isStopped() -> bool { return atomicLoad(&spending.progress.isStopped) != 0u; }
#end

// Starts a walk where it paused, and tells whether it had started before.
fn takeUp(walk: ptr<function, TreeWalk>, task: u32) -> bool {
  let link = takeUpPause(task);
  if link != END { goOnFrom(walk, link); }
  if isStopped() { endWalk(walk); }
  return link != END;
}
