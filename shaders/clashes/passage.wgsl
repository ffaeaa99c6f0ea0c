// Whether two surfaces pass through each other where two of their triangles meet. That is all that shows a crossing of parts
// too thin to be gone into. Each must get clear of the other on both its sides. So a move by the tolerance would not part them,
// as it would a sheet that stands on another and is sunk in a little.
#include "climb.wgsl"
// Looks for surfaces that run along each other on the way through.
#option STEPS: flag

// The ends of the line in which a triangle meets another that has area.
fn sharedLine(own: Triangle, other: Triangle, normal: vec3f) -> mat2x3f {
  var corners = own;
  var heights = normal * settledColumns(own - thrice(other[0]));
  // The first corner is then alone on its side of the plane.
  let upward = largestOf(heights) > -smallestOf(heights);
  var isAbove = select(heights >= vec3f(0), heights > vec3f(0), upward);
  for (var k = 0; k < 2 && (isAbove.x == isAbove.y || isAbove.x == isAbove.z); k++) {
    corners = cycled(corners);
    heights = heights.yzx;
    isAbove = isAbove.yzx;
  }
  let shares = abs(heights.xx) / max(abs(heights.xx - heights.yz), vec2f(1e-30));
  var ends = mat2x3f(mix(corners[0], corners[1], min(shares.x, 1)), mix(corners[0], corners[2], min(shares.y, 1)));
  var rim = other;
  for (var k = 0; k < 3; k++) {
    let across = unitOrZero(cross(rim[1] - rim[0], normal));
    let beyond = (across * ends - dot(across, rim[0])) * -sign(dot(across, rim[2] - rim[0])) - HEIGHT_SLACK;
    let onRim = mix(ends[0], ends[1], select(shareAtZero(beyond.x, beyond.y), f32(beyond.y < beyond.x), min(beyond.x, beyond.y) > 0));
    ends = mat2x3f(select(ends[0], onRim, beyond.x > 0), select(ends[1], onRim, beyond.y > 0));
    rim = cycled(rim);
  }
  return ends;
}

// How far a triangle goes along a direction, and against it.
fn risesOf(corners: Triangle, start: vec3f, up: vec3f) -> vec2f {
  let heights = up * corners - dot(up, start);
  return vec2f(largestOf(heights), -smallestOf(heights));
}

// `other` has area. The triangles meet along `line`, and `isWide` says whether for more than the tolerance.
struct Meeting { own: Side, other: Side, ownNormal: vec3f, normal: vec3f, line: vec3f, start: vec3f, isWide: bool, exists: bool }

fn meetingOf(first: Side, second: Side, tolerance: f32) -> Meeting {
  var own = first;
  var other = second;
  var ownFrame = frameOfTriangle(first.corners);
  var frame = frameOfTriangle(second.corners);
  if !hasArea(second.corners, frame) {
    own = second;
    other = first;
    let firstFrame = ownFrame;
    ownFrame = frame;
    frame = firstFrame;
  }
  // A segment lies in any plane through it.
  let upright = cross(ownFrame[0], frame[2]);
  let anyNormal = select(frame[0], unitOrZero(upright), length(upright) > LEAST_SINE);
  let ownNormal = select(anyNormal, ownFrame[2], hasArea(own.corners, ownFrame));
  let line = cross(ownNormal, frame[2]);
  let ends = sharedLine(own.corners, other.corners, frame[2]);
  let start = 0.5 * (ends[0] + ends[1]);
  let exists = hasArea(other.corners, frame) & (length(line) >= LEAST_SINE) & (distance(start, closestOn(other.corners, start)) <= tolerance / 4);
  return Meeting(own, other, ownNormal, frame[2], unitOrZero(line), start, distance(ends[0], ends[1]) > tolerance, exists);
}

// A passage is a list of climbs. These come last: one part or the other must go on both ways along the line, or a nick in a rim would count.
const ALONG_LINE = 8;
const PASSED = 12;
const FAILED = 13;

// Where two pairs of climbs start at `either`, one pair is enough.
fn nextClimb(climb: i32, isDone: bool, either: i32, after: i32) -> i32 {
  let onward = select(climb + 1, after, (climb == either + 1) | (climb == either + 3));
  return select(select(FAILED, either + 2, climb / 2 == either / 2), onward, isDone);
}

struct Climb { isOwn: bool, way: vec3f, leastCosine: f32 }

fn signOfBit(bits: i32, bit: i32) -> f32 { return select(1.0, -1.0, (bits & bit) != 0); }

#if $STEPS
// Either part may be the one that comes down, from either side, and run on either way.
const TRIALS_OF_A_MEETING = 8u;

// One part comes down onto the other, 0 and 1, and they run along each other. Then the first turns down, 2 and 3, or the other up, 4 and 5.
fn climbOf(at: Meeting, trial: i32, climb: i32) -> Climb {
  let isOwnFirst = trial < 4;
  let normal = select(at.ownNormal, at.normal, isOwnFirst);
  let up = normal * signOfBit(trial, 1) * select(1.0, -1.0, climb == 2);
  let onward = cross(normal, at.line) * signOfBit(trial, 2) * select(1.0, -1.0, climb == 1);
  let turns = (climb & 1) == 0;
  return Climb((turns == (climb < 4)) == isOwnFirst, select(onward, up, turns), select(ANY_WAY, UPWARD, turns));
}
#else
const TRIALS_OF_A_MEETING = 1u;

// Each part gets clear of the other both ways. Most contacts fail at once, since the first climb goes the way that a triangle does not.
fn climbOf(at: Meeting, trial: i32, climb: i32) -> Climb {
  let ownRises = risesOf(at.own.corners, at.start, at.normal);
  let otherRises = risesOf(at.other.corners, at.start, at.ownNormal);
  let isOwn = (climb < 2) == (min(ownRises.x, ownRises.y) < min(otherRises.x, otherRises.y));
  let rises = select(otherRises, ownRises, isOwn);
  return Climb(isOwn, select(at.ownNormal, at.normal, isOwn) * signOfBit(climb + i32(rises.y < rises.x), 1), UPWARD);
}
#end

fn isPassage(at: Meeting, trial: i32, tolerance: f32) -> bool {
  var own = at.own;
  var other = at.other;
  var start = at.start;
  let afterAcross = select(ALONG_LINE, PASSED, at.isWide);
  var k = select(FAILED, 0, at.exists);
  while k < PASSED {
    var climb = climbOf(at, trial, k);
#if $STEPS
    if k == 2 { start = endOfContact(&own, &other, start, climbOf(at, trial, 3).way, tolerance); }
#end
    if k >= ALONG_LINE { climb = Climb(k >= ALONG_LINE + 2, at.line * signOfBit(k, 1), NOT_CLEAR); }
    var side = other;
    var left = own.part;
    if climb.isOwn {
      side = own;
      left = other.part;
    }
    let isDone = climbs(side, start, climb.way, tolerance, left, climb.leastCosine);
#if $STEPS
    let across = nextClimb(k, isDone, 2, afterAcross);
#else
    let across = select(FAILED, select(k + 1, afterAcross, k == 3), isDone);
#end
    k = select(across, nextClimb(k, isDone, ALONG_LINE, PASSED), k >= ALONG_LINE);
  }
  return k == PASSED;
}
