// The best so far, nearest first. They are indexed only by constants, and so stay in registers.
#include "ordered-walk.wgsl"
#option NEAREST: number

struct Best { steps: f32, id: u32, face: u32 }
#for k in 0..$NEAREST
var<private> best$k: Best;
#end

fn eitherBest(a: Best, b: Best, takesSecond: bool) -> Best {
  return Best(select(a.steps, b.steps, takesSecond), select(a.id, b.id, takesSecond), select(a.face, b.face, takesSecond));
}

// Each place keeps the nearer of its own and the one passed along. The walk is then limited to the last.
fn keepIfAmongBest(walk: ptr<function, TreeWalk>, candidate: Best) {
  var passed = candidate;
  var kept: Best;
#for k in 0..$NEAREST
  {
    let moves = comesBefore(passed.steps, passed.id, best$k.steps, best$k.id);
    kept = eitherBest(best$k, passed, moves);
    passed = eitherBest(passed, best$k, moves);
    best$k = kept;
  }
#end
  (*walk).limit = kept.steps;
  (*walk).tieId = kept.id;
}

const NO_BEST = Best(MISSED, $FREE_SLOTu, 0);

// As a distance's bits; or, for a walk that has paused, those of its steps.
fn distanceBitsOf(walk: ptr<function, TreeWalk>, best: Best, isPaused: bool) -> u32 {
  let distance = select(bitcast<u32>(distanceOf(best.steps, (*walk).beam.range)), INFINITY_BITS, best.id == $FREE_SLOTu);
  return select(distance, bitcast<u32>(best.steps), isPaused);
}
