// A walk that takes the nearer child first, along a ray or outward from a point. The farther child waits on a stack, which
// has a place for every branch of the deepest tree there can be.
#include "shapes.wgsl"
#include "tree.wgsl"

// A node, and the steps to its bounds.
struct Waiting { link: u32, steps: f32 }

// The first three are the candidate, and the rest is the walk's own. It looks only for what is nearer than `limit`, or as
// near with an id under `tieId`. `leafSteps` and `leafIds` are those of the bucket that it is in.
struct TreeWalk {
  id: u32,
  slot: u32,
  distance: f32,
  steps: f32,
  limit: f32,
  tieId: u32,
  visits: u32,
  waiting: u32,
  firstSlot: u32,
  leafSteps: vec4f,
  leafIds: vec4u,
  map: TreeMap,
  wanted: TreeFilter,
  beam: Beam,
  // The ray or the point in the tree's frame, and how far rounding may have moved it.
  slabs: Slabs,
  spot: vec3f,
  blur: f32,
  stack: array<Waiting, MAX_DEPTH>,
}

fn comesBefore(steps: f32, id: u32, otherSteps: f32, otherId: u32) -> bool {
  return (steps < otherSteps) | ((steps == otherSteps) & (id < otherId));
}

fn startWalk(walk: ptr<function, TreeWalk>, wanted: TreeFilter, limit: f32, isOpen: bool) {
  let map = readTreeMap();
  (*walk).map = map;
  (*walk).wanted = wanted;
  (*walk).limit = limit;
  (*walk).tieId = $FREE_SLOTu;
  (*walk).visits = 0u;
  (*walk).leafSteps = vec4f(MISSED);
  (*walk).stack[0] = Waiting(map.root, -FARTHEST);
  (*walk).waiting = u32(isOpen && map.root != END);
}

fn inTurnedFrame(frame: Frame, point: vec3f) -> vec3f {
  return clamp(settled(shrunk(point) - frame.origin) * frame.axes, vec3f(-0.5 * FARTHEST), vec3f(0.5 * FARTHEST));
}

// An invalid ray finds nothing.
fn startRayWalk(walk: ptr<function, TreeWalk>, ray: Ray, wanted: TreeFilter) {
  let beam = beamOf(ray);
  let frame = readTreeFrame();
  (*walk).beam = beam;
  (*walk).slabs = beam.slabs;
  (*walk).blur = 0;
  if frame.turned != 0u {
    (*walk).slabs = slabsFor(inTurnedFrame(frame, ray.origin), settled(beam.direction * frame.axes), beam.slabs.first, beam.slabs.last);
    (*walk).blur = 2 * ROUNDING_SLACK;
  }
  startWalk(walk, wanted, beam.slabs.last, canHit(ray));
}

// So does a point that is not finite, and a maxDistance that is negative or NaN.
fn startNearestWalk(walk: ptr<function, TreeWalk>, point: vec3f, maxDistance: f32, wanted: TreeFilter) {
  let range = Range(0, maxDistance, -4);
  let frame = readTreeFrame();
  (*walk).beam.origin = point;
  (*walk).beam.range = range;
  (*walk).spot = spotOf(point);
  (*walk).blur = 0;
  if frame.turned != 0u {
    (*walk).spot = inTurnedFrame(frame, point);
    (*walk).blur = sumOf(abs((*walk).spot)) * ROUNDING_SLACK;
  }
  let limit = min(stepsOf(maxDistance, range) * (1 + 4 * ROUNDING_SLACK), FARTHEST);
  startWalk(walk, wanted, limit, canHit(Ray(point, 0, vec3f(0), maxDistance)));
}

// From now on, the walk passes over what is farther than this.
fn limitWalk(walk: ptr<function, TreeWalk>, distance: f32) {
  (*walk).limit = min((*walk).limit, stepsOf(distance, (*walk).beam.range));
}

fn boundsStepsRay(walk: ptr<function, TreeWalk>, bounds: Bounds) -> f32 {
  let crossing = crossBounds((*walk).slabs, bounds, select(0f, (*walk).blur, $TURNABLE));
  return select(MISSED, crossing.enter, crossing.meets);
}

fn boundsStepsNearest(walk: ptr<function, TreeWalk>, bounds: Bounds) -> f32 {
#if $TURNABLE
  // A turned frame's axes are not quite unit vectors.
  let gap = gapToBounds((*walk).spot, bounds, (*walk).blur) * (1 - 8 * ROUNDING_SLACK);
#else
  let gap = gapToBounds((*walk).spot, bounds, 0);
#end
  return select(gap, MISSED, bounds.lo.x == NOWHERE.lo.x);
}

// The steps to the volume in a slot, given those to its bounds. They are never fewer, so the order of the walk cannot
// change which is first.
fn volumeStepsRay(walk: ptr<function, TreeWalk>, slot: u32, toBounds: f32) -> f32 {
#if $Shape == Aabb || $Shape == Point
  return toBounds;
#else
  (*walk).beam.notBefore = max(toBounds - abs(toBounds) * ROUNDING_SLACK, (*walk).beam.slabs.first);
  return max(stepsTo$Shape((*walk).beam, volumeInSlot((*walk).map, slot)), toBounds);
#end
}

fn volumeStepsNearest(walk: ptr<function, TreeWalk>, slot: u32, toBounds: f32) -> f32 {
#if $Shape == Aabb || $Shape == Point || $Shape == Dop
  return toBounds;
#else
  return max(gapTo$Shape((*walk).beam.origin, volumeInSlot((*walk).map, slot)), toBounds);
#end
}

// The next node from the stack that may still hold something, or END.
fn popWanted(walk: ptr<function, TreeWalk>) -> u32 {
  var link = END;
  while (link == END) & ((*walk).waiting > 0u) {
    (*walk).waiting--;
    let node = (*walk).stack[(*walk).waiting];
    if node.steps < (*walk).limit || (node.steps == (*walk).limit && lowestIdUnder((*walk).map, node.link) < (*walk).tieId) {
      link = node.link;
    }
  }
  return link;
}

// Makes the nearest of the bucket's leaves that are left the candidate, with the steps to its bounds.
fn takeLeaf(walk: ptr<function, TreeWalk>) -> bool {
  let steps = (*walk).leafSteps;
  let least = min(min(steps.x, steps.y), min(steps.z, steps.w));
  let leaf = select(select(select(3u, 2u, steps.z == least), 1u, steps.y == least), 0u, steps.x == least);
  let isLeaf = vec4u(leaf) == vec4u(0, 1, 2, 3);
  (*walk).leafSteps = select(steps, vec4f(MISSED), isLeaf);
  (*walk).id = dot(vec4u(isLeaf), (*walk).leafIds);
  (*walk).slot = (*walk).firstSlot + leaf;
  (*walk).steps = least;
  return least <= (*walk).limit;
}

#for Way in Ray Nearest
fn nodeSteps$Way(walk: ptr<function, TreeWalk>, link: u32, node: Node) -> f32 {
  return select(MISSED, boundsSteps$Way(walk, node.bounds), allowsNode((*walk).map, (*walk).wanted, link));
}

// Goes on to the next bucket that may hold something, and measures its leaves.
fn nextBucket$Way(walk: ptr<function, TreeWalk>) -> bool {
  var link = popWanted(walk);
  var first = nodeAt(link).first;
  while (link != END) & (link % 2u == 0u) {
    let left = nodeAt(first);
    let right = nodeAt(left.escape);
    let leftSteps = nodeSteps$Way(walk, first, left);
    let rightSteps = nodeSteps$Way(walk, left.escape, right);
    let leftIsNear = leftSteps <= rightSteps;
    let far = Waiting(select(first, left.escape, leftIsNear), max(leftSteps, rightSteps));
    (*walk).stack[(*walk).waiting] = far;
    (*walk).waiting += u32(far.steps <= (*walk).limit);
    (*walk).visits += 2u;
    link = select(left.escape, first, leftIsNear);
    first = select(right.first, left.first, leftIsNear);
    if min(leftSteps, rightSteps) > (*walk).limit {
      link = popWanted(walk);
      first = nodeAt(link).first;
    }
  }
  if link == END { return false; }
  let firstSlot = link / 2u * BUCKET;
  (*walk).firstSlot = firstSlot;
  (*walk).visits += BUCKET;
#for k in 0..4
  let leaf$k = leafAt((*walk).map, firstSlot + $k);
  let isAllowed$k = allowsLeaf((*walk).map, (*walk).wanted, firstSlot + $k, leaf$k);
  (*walk).leafSteps[$k] = select(MISSED, boundsSteps$Way(walk, Bounds(leaf$k.lo, leaf$k.hi)), isAllowed$k);
  (*walk).leafIds[$k] = leaf$k.id;
#end
  return true;
}

// Measures the candidate's own volume, and tells whether that is within the limit.
fn measureLeaf$Way(walk: ptr<function, TreeWalk>) -> bool {
  (*walk).steps = volumeSteps$Way(walk, (*walk).slot, (*walk).steps);
  return comesBefore((*walk).steps, (*walk).id, (*walk).limit, (*walk).tieId);
}

fn nextCandidate$Way(walk: ptr<function, TreeWalk>) -> bool {
  loop {
    if takeLeaf(walk) {
      if measureLeaf$Way(walk) { break; }
    } else if !nextBucket$Way(walk) {
      return false;
    }
  }
  (*walk).distance = distanceOf((*walk).steps, (*walk).beam.range);
  return true;
}
#end
