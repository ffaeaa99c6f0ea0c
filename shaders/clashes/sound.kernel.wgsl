// One round of finding how far a job's walker gets from the target's surface: inside the target, or `outside` it. A thread takes
// a cell, which is a node of the walker's tree or a piece of a triangle. It proves that no point of the cell is much beyond the job's
// `tolerance`, or else lists the cell's parts for the next round. A point that is beyond goes to the host, which raises that level.
//
// Faces that rest on each other need no cutting. If a piece can be moved by less than the level, so that it meets no face of the
// target and lies on its other side, then none of its points was farther in than that.
//
// A thread that runs out of steps, or that needs a section of the target in another set, goes on in a later dispatch.
#include "../gpu/each-thread.wgsl"
#include "pieces.wgsl"
#include "points.wgsl"
#include "probe.wgsl"
#option SETS_DIFFER: flag
#export Cell Sample Progress Tally MOST_JOBS PROBE

struct Cell { a: vec3f, job: u32, b: vec3f, node: u32, c: vec3f }
const NO_NODE = 0xffffffffu;
// A vertex that stands for its shell.
const PROBE = 0xfffffffeu;

struct Sample { point: vec3f, gap: f32, job: u32 }
const MOST_JOBS = 4096u;
struct Tally { steps: atomic<u32>, paused: atomic<u32>, samples: atomic<u32>, cells: atomic<u32> }
struct Ledger { tally: Tally, stepsOfJobs: array<atomic<u32>, MOST_JOBS>, samples: array<Sample> }

// The walks that a cell may need, in their order.
const NEAREST = 0u;
const CONTACT = 1u;
const WINDING = 2u;
const VERDICT = 3u;
const DONE = 4u;

// `face` is the target's nearest. `blocks` counts the faces that `moved` could not be pushed off, and `obstacle` is the first.
struct Progress {
  face: mat3x3f,
  obstacle: mat3x3f,
  moved: mat3x3f,
  stage: u32,
  section: u32,
  place: u32,
  gap: f32,
  winding: f32,
  pushes: u32,
  blocks: u32,
}

// Parts that are known to be `apart` can go into each other only through an opening, or with a whole shell. So any point
// tells the side of all that is joined to it, and how far off the target is does not matter.
struct Params {
  firstCell: u32,
  outside: Flag,
  apart: Flag,
  section: u32,
  sections: u32,
  threadSteps: i32,
  submitSteps: u32,
  resumes: Flag,
}
@bind var<storage> jobs: array<Job>;
@bind var<storage> parts: array<Part>;
@bind var<storage> walkerSet: array<vec4u>;
@bind var<storage> targetSet: array<vec4u>;
@bind var<storage> cells: array<Cell>;
@bind var<storage, read_write> nextCells: array<Cell>;
@bind var<storage, read_write> progress: array<Progress>;
@bind var<storage, read_write> ledger: Ledger;

fn meshQuad(at: u32) -> vec4u {
#if $SETS_DIFFER
  if at >= TARGET_SET { return targetSet[at - TARGET_SET]; }
#end
  return walkerSet[at & ~TARGET_SET];
}

// A part's inside is where its winding number's magnitude is over this.
const LEAST_WINDING = 0.75;
// Below this, rounding could keep a piece from ever being settled.
const LEAST_LEVEL = 0x1p-18f;
// An open mesh's winding number is taken to change by at most 1 over the larger of the gap and the opening's width. A node stands
// for many faces, so it trusts only a share of that. No cell need be smaller than the finest share of that length.
const NODE_TRUST = 0.7;
const FINEST_SHARE = 1.0 / 32;
const MOST_PUSHES = 6u;
const MOST_BLOCKS = 8u;
const STEPS_IN_A_CELL = 32;
const STEPS_IN_A_TEST = 12;

var<private> at: Progress;
var<private> level: f32;
// Of the target's box, in a frame along it.
var<private> boxFrame: mat3x3f;
var<private> boxMiddle: vec3f;
var<private> boxReach: vec3f;
// The cell's parts that lie in this need no round of their own.
var<private> settledBall: vec4f;

// What lies deeper than the level in the target lies that deep in its box too.
fn mayBeBeyond(corners: mat3x3f, axes: mat3x3f) -> bool {
  let slabs = slabsAround(transpose(boxFrame) * corners);
  let core = boxReach - COVER * level;
  return (params.outside != 0u) | all((core > vec3f(0)) & (abs(slabs.middle - boxMiddle) - slabs.reach - extentsIn(boxFrame, axes) < core));
}

fn writeCell(cell: Cell) {
  let slot = atomicAdd(&ledger.tally.cells, 1u);
  if slot < arrayLength(&nextCells) { nextCells[slot] = cell; }
}

fn listCell(job: u32, node: u32, corners: mat3x3f, axes: mat3x3f) {
  let farthest = sqrt(largestOf(squaresOfColumns(corners - thrice(settledBall.xyz)))) + radiusOfBox(axes);
  if mayBeBeyond(corners, axes) & (farthest >= settledBall.w) { writeCell(Cell(corners[0], job, corners[1], node, corners[2])); }
}

fn listChildren(job: u32, walker: Placed, node: u32) {
  for (var place = 4u * node; place < 4u * node + 4u; place++) {
    let link = linkAtPlace(walker.mesh, place);
    let box = placedBox(walker, boxAtPlace(walker.mesh, place));
    if !isLeafLink(link) { listCell(job, nodeOfLink(link), thrice(box.centre), box.axes); }
    for (var k = 0u; isLeafLink(link) & (k < faceCountOfLeaf(link)); k++) {
      listCell(job, NO_NODE, placedFace(walker, firstFaceOfLeaf(link) + k), mat3x3f());
    }
  }
}

// Each cut halves the longest edge, so that slivers grow stouter.
fn listQuarters(job: u32, piece: Triangle) {
  for (var k = 0u; k < 4u; k++) { listCell(job, NO_NODE, halfOf(halfOf(piece, k >= 2u), (k & 1u) != 0u), mat3x3f()); }
}

fn pointUnder(walker: Placed, node: u32) -> vec3f {
  var link = nodeLink(node);
  while !isLeafLink(link) { link = linkAtPlace(walker.mesh, firstPlaceUnder(link)); }
  return centroidOf(placedFace(walker, firstFaceOfLeaf(link)));
}

fn begin(stage: u32) {
  at.stage = stage;
  at.section = 0;
  at.place = FIRST_PLACE;
}

fn canWalk(stage: u32) -> bool { return (at.stage == stage) & (at.section == params.section) & (stepsLeft > 0); }

// Goes on to the next section if this one is done, and returns whether it was the last.
fn walkEnded() -> bool {
  if at.place != NO_PLACE { return false; }
  at.section++;
  at.place = FIRST_PLACE;
  return at.section == params.sections;
}

// Looks for faces that the moved piece meets, and starts again each time that it can be pushed off one.
fn walkContacts(piece: Triangle, other: Placed, inverse: Inverse, front: f32) {
  var walk = walkFrom(at.place);
  while canWalk(CONTACT) & (walk.place != NO_PLACE) {
    var near = toNextFaces(probeOfTriangle(at.moved, other, inverse), 0, other, &walk);
    if near == 0u { break; }
    let link = linkAtPlace(other.mesh, walk.place);
    walk = walkedOn(other.mesh, walk);
    for (; near != 0u; near &= near - 1u) {
      let face = placedFace(other, firstFaceOfLeaf(link) + firstTrailingBit(near));
      stepsLeft -= STEPS_IN_A_TEST;
      if !mayMeet(at.moved, face) { continue; }
      // naga does not take a pointer to an alias for one to its type.
      var moved: mat3x3f = at.moved;
      if at.pushes < MOST_PUSHES && pushOff(&moved, piece, face, front, level) {
        at.moved = moved;
        at.pushes++;
        at.blocks = 0;
        begin(CONTACT);
        walk = walkFrom(FIRST_PLACE);
        break;
      }
      if at.blocks == 0u { at.obstacle = face; }
      at.blocks++;
    }
    if at.blocks >= MOST_BLOCKS { walk.place = NO_PLACE; }
  }
  at.place = walk.place;
}

fn main(thread: u32) {
  let cell = cells[params.firstCell + thread];
  let job = jobs[cell.job];
  at = Progress(mat3x3f(), mat3x3f(), Triangle(cell.a, cell.b, cell.c), NEAREST, 0, FIRST_PLACE, FARTHER_THAN_ALL, 0, 0, 0);
  if params.resumes != 0u { at = progress[thread]; }
  // The host ends a job by making its level negative.
  if (at.stage == DONE) | (job.tolerance < 0) { return; }
  let walker = placedWalker(job, parts[job.walkerPart]);
  let other = placedTarget(job, parts[job.targetPart]);
  level = max(job.tolerance, LEAST_LEVEL);
  boxFrame = frameAlong(other.box.axes);
  boxMiddle = other.box.centre * boxFrame;
  boxReach = extentsIn(boxFrame, other.box.axes);

  let isPiece = cell.node >= PROBE;
  let isJoined = (params.apart != 0u) & (isPiece | (job.walkerIsOneShell != 0u));
  let piece = Triangle(cell.a, cell.b, cell.c);
  var centre = centroidOf(piece);
  var radius = max(distance(cell.a, centre), max(distance(cell.b, centre), distance(cell.c, centre)));
  if isPiece {
    if !mayBeBeyond(piece, mat3x3f()) & (cell.node != PROBE) { at.stage = DONE; }
  } else {
    let box = placedBox(walker, boxOfChildren(readMeshNode(walker.mesh, cell.node)));
    centre = box.centre;
    radius = radiusOfBox(box.axes);
    if !mayBeBeyond(thrice(centre), box.axes) { at.stage = DONE; }
    if isJoined {
      centre = pointUnder(walker, cell.node);
      radius += distance(centre, box.centre);
    }
  }
  // How far the cell may lie from a point of the walker whose side is that of the centre.
  let doubt = select(radius, 0, isPiece | isJoined);
  if params.apart != 0u { at.gap = min(at.gap, doubt + 2 * level); }
  let steps = select(0, params.threadSteps, atomicLoad(&ledger.tally.steps) < params.submitSteps);
  stepsLeft = steps;

  if canWalk(NEAREST) {
    var nearest = Nearest(NO_FACE, at.gap, vec3f(0));
    at.place = walkToNearest(other, centre, at.place, &nearest);
    if nearest.face != NO_FACE { at.face = placedFace(other, nearest.face); }
    at.gap = nearest.gap;
    if walkEnded() {
      // Nothing in the cell can then be beyond the level on the other side from its centre.
      let isOneSided = (at.gap > select(LEAST_LEVEL, level, isPiece | isJoined)) & ((at.gap + level > radius) | isJoined);
      begin(select(select(VERDICT, CONTACT, isPiece), WINDING, isOneSided));
      at.blocks = u32(at.stage == VERDICT);
      if at.gap <= level && (at.gap + radius <= COVER * level || (isPiece && isCovered(piece, at.face, level))) { at.stage = DONE; }
      // A probe that is this near the surface tells nothing of its shell, so the whole walker has to be tried.
      if (at.stage == DONE) & (cell.node == PROBE) { writeCell(Cell(cell.a, cell.job, cell.a, 0, cell.a)); }
    }
  }
  if canWalk(CONTACT) {
    walkContacts(piece, other, inverseOfTarget(job, parts[job.targetPart]), select(job.outward, -job.outward, params.outside != 0u));
    if walkEnded() { begin(select(VERDICT, WINDING, (at.blocks == 0u) | (at.gap > level))); }
  }
  // The centre tells the side of a piece that was moved by less than its gap.
  let isAtCentre = !isPiece | (at.gap > level);
  if canWalk(WINDING) {
    var winding = at.winding;
    at.place = walkWinding(other, select(centroidOf(at.moved), centre, isAtCentre), at.place, &winding);
    at.winding = winding;
    if walkEnded() { at.stage = VERDICT; }
  }

  if at.stage == VERDICT {
    at.stage = DONE;
    stepsLeft -= STEPS_IN_A_CELL;
    // That of a closed mesh is a whole number, but is only estimated.
    let isWanted = (abs(at.winding) > select(LEAST_WINDING, 0.5, job.width == 0)) != (params.outside != 0u);
    // The inside of an open mesh can end where no face is.
    let leeway = abs(abs(at.winding) - LEAST_WINDING) * select(NODE_TRUST, 1.0, isPiece);
    let steadyReach = max(leeway, FINEST_SHARE) * max(at.gap, job.width);
    let isSteady = (job.width == 0) | (radius <= steadyReach);
    if isJoined & !isWanted & (at.gap > level) { settledBall = vec4f(centre, steadyReach); }
    let sureGap = at.gap - doubt;
    var isSettled = !isWanted & isSteady & (at.blocks == 0u);
    if isWanted & isAtCentre & (sureGap > level) {
      ledger.samples[atomicAdd(&ledger.tally.samples, 1u)] = Sample(centre, sureGap, cell.job);
      level = sureGap;
      isSettled = isPiece && isCovered(piece, at.face, level);
    }
    if !isSettled & !isPiece { listChildren(cell.job, walker, cell.node); }
    if !isSettled & isPiece & isJoined & isAtCentre {
      listQuarters(cell.job, piece);
    } else if !isSettled & isPiece {
      var cutter = at.face;
      if (at.blocks > 0u) & (at.gap > level) { cutter = at.obstacle; }
      var fragments = cutAt(piece, heightsForCut(piece, cutter, level), level);
      for (var k = 0u; k < fragments.count; k++) { listCell(cell.job, NO_NODE, fragments.pieces[k], mat3x3f()); }
    }
  }
  atomicAdd(&ledger.tally.steps, u32(steps - stepsLeft));
  atomicAdd(&ledger.stepsOfJobs[cell.job], u32(steps - stepsLeft));
  if at.stage == DONE {
    progress[thread].stage = DONE;
  } else {
    progress[thread] = at;
    atomicAdd(&ledger.tally.paused, u32(params.section + 1u == params.sections));
  }
}
