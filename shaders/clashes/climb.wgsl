// Ways over a surface. They follow nearest points, so they need no neighbours and take any triangulation.
#include "points.wgsl"
#include "triangles.wgsl"

// Planes at a smaller angle than this count as parallel.
const LEAST_SINE = 1e-4;
// In tolerances: how far a climb goes up at a time, and in all.
const CLIMB_STEP = 0.53;
const CLIMB_HEIGHT = 4.0;
const MOST_CLIMB_TURNS = 40;
const MOST_SLIDE_TURNS = 128;

// A part, and its triangle at the place in question.
struct Side { part: Placed, corners: Triangle }

// A climb may have to get clear of the other part: straight up from it, or in any direction.
const UPWARD = 0.5;
const ANY_WAY = -1.0;
const NOT_CLEAR = -2.0;

fn topOf(corners: Triangle, up: vec3f) -> vec3f {
  let heights = up * corners;
  return select(select(corners[2], corners[1], heights.y > heights.z), corners[0], heights.x == largestOf(heights));
}

// Whether a way leads from `start` to a place that is more than `tolerance` higher. It must be that far from the other part too, in
// a direction whose cosine with `up` is over `leastCosine`.
fn climbs(side: Side, start: vec3f, up: vec3f, tolerance: f32, other: Placed, leastCosine: f32) -> bool {
  let step = CLIMB_STEP * tolerance;
  var place = start;
  var corners = side.corners;
  var isStuck = false;
  // Steps and checks take turns at one walk of a tree, since each call of it would be compiled anew.
  var checks = false;
  var isClear = false;
  var turns = 0;
  loop {
    let top = topOf(corners, up);
    let rise = dot(up, top - place);
    let normal = frameOfTriangle(corners)[2];
    let slope = cross(normal, cross(up, normal));
    let sineSquared = dot(slope, slope);
    // It goes up the triangle's plane, else toward its top corner, and else onto a face that is overhead.
    let looksOverhead = isStuck | (sineSquared <= LEAST_SINE * LEAST_SINE) | (sineSquared > 0.9999);
    let aim = place + select(slope / max(sineSquared, 1e-30), up, looksOverhead) * step;
    var part = side.part;
    if checks { part = other; }
    let foot = footWithin(part, select(aim, place, checks), select(select(0.5, 1.25, looksOverhead) * step, FARTHER_THAN_ALL, checks));
    var hasEnded: bool;
    if checks {
      isClear = (foot.gap > tolerance) & (dot(up, place - foot.point) > leastCosine * foot.gap);
      hasEnded = dot(up, place - start) >= CLIMB_HEIGHT * tolerance;
      checks = false;
    } else {
      let isOverhead = looksOverhead & (rise <= step / 8) & (dot(up, topOf(foot.corners, up) - place) > step / 8);
      let isOnward = foot.exists & ((foot.gap < step / 2) | isOverhead);
      isStuck = !isOnward & (rise <= step / 8);
      hasEnded = isStuck & looksOverhead;
      if isOnward { corners = foot.corners; }
      place = select(mix(place, top, select(step / max(rise, step), 0, isStuck)), foot.point, isOnward);
      checks = !isStuck & (dot(up, place - start) > tolerance);
      isClear = checks & (leastCosine == NOT_CLEAR);
    }
    turns++;
    continuing { break if isClear | hasEnded | (turns == MOST_CLIMB_TURNS) | (stepsLeft <= 0); }
  }
  return isClear;
}

// Goes along two surfaces that lie on each other until they part, and leaves each side with its triangle there.
fn endOfContact(own: ptr<function, Side>, flat: ptr<function, Side>, start: vec3f, onward: vec3f, tolerance: f32) -> vec3f {
  var place = start;
  var stride = tolerance;
  var growth = 2.0;
  // Once a stride has found the flat, the next turn looks for `own` there.
  var under = Foot();
  for (var k = 0; (k < MOST_SLIDE_TURNS) & (stride > tolerance / 16) & (stepsLeft > 0); k++) {
    var part = (*flat).part;
    if under.exists { part = (*own).part; }
    let foot = footWithin(part, select(place + onward * stride, under.point, under.exists), 0.5 * select(stride, tolerance, under.exists));
    growth = select(1, growth, foot.exists);
    stride *= select(0.5, select(1, growth, under.exists), foot.exists);
    if under.exists & foot.exists {
      place = under.point;
      (*flat).corners = under.corners;
      (*own).corners = foot.corners;
    }
    under = Foot(foot.exists & !under.exists, 0, foot.point, foot.corners);
  }
  return place;
}
