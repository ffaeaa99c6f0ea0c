// Finds the pairs of GROUP neighbouring queries in one walk. It works in rounds of short loops, so that neighbouring
// threads do the same thing at the same time: queue the buckets that a query meets, test their leaves, run the
// volumes' own test on the hits, and write out what is left. The kernel supplies
//   const WITHIN_SET: bool, if the queries are the tree's own leaves
//   fn boundsOfQuery(query: u32) -> Bounds
//   fn tagOfQuery(query: u32) -> Tag
//   fn volumesOverlap(query: u32, leaf: u32) -> bool
//   fn quickTest(query: u32, leaf: u32) -> QuickAnswer, with HAS_QUICK_TEST
// and an output, pair-output.wgsl or list-output.wgsl, supplies
//   const BOTH_WAYS: bool, if a pair within one set is wanted from each side
//   fn append(task: Task, count: u32, countBefore: u32) -> bool, for the queue's hits; false if there are far too many
//   fn finish(task: Task, count: u32)
#include "../gpu/each-thread.wgsl"
#include "../lib/status.wgsl"
#include "../tree/labels.wgsl"
#include "../tree/tags.wgsl"
#include "../tree/traverse.wgsl"
#include "quick-test.wgsl"
#include "counters.wgsl"
#option COOPERATIVE: flag
#option GROUP: number
#option QUEUE: number
// 1 or BUCKET.
#option UNROLL: number
// Leaves out filters, groups and the margin.
#option PLAIN: flag
// Whether both sets have worlds, and elements. Not with PLAIN.
#option WORLDS: flag
#option ELEMENTS: flag
#option BOUNDS_ARE_EXACT: flag
// Whether both sets are points, whose leaves are tested by their distance at once. Not with PLAIN.
#option BY_DISTANCE: flag
// Whether both sets are OBBs.
#option HAS_QUICK_TEST: flag
#option COUNT_VISITS: flag

const GROUP = $GROUPu;
const QUEUE = $QUEUEu;
// Whether a query pairs with later leaves only.
const LATER_ONLY = WITHIN_SET && !BOTH_WAYS;
const ROUND_VISITS = 256u;
// A walk is cut short after this much effort, where a node counts for one and each hit of a query for four.
const LONG_WALK = 1280u;
// This many nodes of a long walk cost about as much as one test of two volumes.
const VISITS_IN_A_TEST = 32u;

// Bit leaf * GROUP + query is set for each leaf of the bucket that meets a query.
struct Hits { bucket: u32, bits: u32 }

var<private> firstQuery: u32;
var<private> unitedTag: Tag;
var<private> unitedRanks = NO_RANKS;
var<private> bucketRoom: u32;
// How many buckets of the queue have hits.
var<private> queuedHits: u32;
#for q in 0..$GROUP
var<private> query$q: Bounds;
var<private> point$q: vec3f;
var<private> label$q: Label;
#end
// With BY_DISTANCE, a bit for each query that is solid.
var<private> solidQueries: u32;

#if $COOPERATIVE
// In workgroup memory the queue takes no registers, so that more walks are in flight.
var<workgroup> queues: array<array<Hits, LANES>, QUEUE>;
var<private> ownQueue: u32;
fn queuedAt(at: u32) -> Hits { return queues[at][ownQueue]; }
fn enqueue(at: u32, hits: Hits) { queues[at][ownQueue] = hits; }
fn takeBucket(bucket: u32, taken: u32) { queues[taken][ownQueue].bucket = bucket; }
#else
var<private> queue: array<Hits, QUEUE>;
fn queuedAt(at: u32) -> Hits { return queue[at]; }
fn enqueue(at: u32, hits: Hits) { queue[at] = hits; }
fn takeBucket(bucket: u32, taken: u32) { queue[taken].bucket = bucket; }
#end

#if $PLAIN
fn margin() -> f32 { return 0; }
#else
fn margin() -> f32 { return params.margin; }
#end

fn labelOfQuery(query: u32) -> Label {
  if WITHIN_SET { return labels[placeOfLabel(query)]; }
  return Label(worklist[params.firstQueryLabel + 2u * query], worklist[params.firstQueryLabel + 2u * query + 1u]);
}

fn loadQuery(query: u32) -> Bounds {
  let present = query < queryCount();
  var bounds = boundsOr(NOWHERE, boundsOfQuery(select(0u, query, present)), present);
#if !$PLAIN
  if bounds.lo.x != NOWHERE.lo.x {
    if params.tagged != 0u { unitedTag = uniteTags(unitedTag, tagOfQuery(query)); }
#if $WORLDS
    unitedRanks = uniteRanks(unitedRanks, labelOfQuery(query).xx);
#end
    if bitcast<i32>(margin()) > 0 { bounds = widened(bounds, params.marginInFrame); }
  }
#end
  return bounds;
}

// One copy of loadQuery compiles far faster than one for each query, so each comes in at the front and is passed along.
fn loadQueries() {
  for (var left = GROUP; left > 0u; left--) {
    var passed = loadQuery(firstQuery + left - 1u);
#for q in 0..$GROUP
    let next$q = query$q;
    query$q = passed;
    passed = next$q;
#end
  }
#if $ELEMENTS
#for q in 0..$GROUP
  label$q = labelOfQuery(select(0u, firstQuery + $q, firstQuery + $q < queryCount()));
#end
#end
#if $BY_DISTANCE
#for q in 0..$GROUP
  if query$q.lo.x != NOWHERE.lo.x {
    point$q = fromOrderKeys(boundsOfQuery(firstQuery + $q).lo);
    solidQueries |= 1u << $q;
  }
#end
#end
}

// Whether float32 holds the square of the margin with room to spare.
fn marginSquares() -> bool { return (margin() > 1e-15) & (margin() < 1e15); }

// A bit for each query within the margin of a point; unless the margin squares, for every query.
fn queriesNear(keys: vec3i) -> u32 {
  let point = fromOrderKeys(keys);
  let reach = margin() * margin() * (1 + 2 * ROUNDING_SLACK);
  var bits = select(0xffffffffu, 0u, marginSquares());
#for q in 0..$GROUP
  let offset$q = settled(point - point$q);
  bits |= select(0u, 1u << $q, dot(offset$q, offset$q) <= reach);
#end
  return select(bits & solidQueries, 0u, keys.x == NOWHERE.lo.x);
}

// A bit for each query that meets the bounds.
fn queriesMeeting(bounds: Bounds) -> u32 {
  var bits = 0u;
#for q in 0..$GROUP
  bits |= select(0u, 1u << $q, meet(query$q, bounds));
#end
  return bits;
}

// A bit for each query that shares a vertex with an element.
fn queriesJoinedTo(label: Label) -> u32 {
  var bits = 0u;
#for q in 0..$GROUP
  bits |= select(0u, 1u << $q, shareAVertex(label$q, label));
#end
  return bits;
}

fn wantsNode(link: u32, bounds: Bounds) -> bool {
  var wanted = false;
#for q in 0..$GROUP
  wanted |= meet(query$q, bounds);
#end
#if !$PLAIN
  if params.tagged != 0u { wanted &= mayPair(unitedTag, readNodeTag(link, bucketRoom)); }
#end
#if $WORLDS
  wanted &= shareAWorld(unitedRanks, ranksOfNode(labels[entryOfNode(link) * LABEL_QUADS], link));
#end
  return wanted;
}

fn testLeaf(bucket: u32, leaf: u32) -> u32 {
  let slot = bucket * BUCKET + leaf;
#if $BY_DISTANCE
  var meeting = queriesNear(leaves[slot].lo);
#else
  var meeting = queriesMeeting(Bounds(leaves[slot].lo, leaves[slot].hi));
#end
  if LATER_ONLY { meeting &= (1u << min(max(slot, firstQuery) - firstQuery, GROUP)) - 1u; }
  if WITHIN_SET && BOTH_WAYS { meeting &= ~(1u << min(slot - firstQuery, GROUP)); }
#if $ELEMENTS
  if meeting != 0u { meeting &= ~queriesJoinedTo(labels[placeOfLabel(slot)]); }
#end
  return meeting << (leaf * GROUP);
}

fn testBucket(bucket: u32) -> u32 {
#if $UNROLL > 1
  return testLeaf(bucket, 0) | testLeaf(bucket, 1) | testLeaf(bucket, 2) | testLeaf(bucket, 3);
#else
  var bits = 0u;
  for (var leaf = 0u; leaf < BUCKET; leaf++) { bits |= testLeaf(bucket, leaf); }
  return bits;
#end
}

// Keeps only the buckets with hits in the queue, and returns the number of hits.
fn testBuckets(queued: u32) -> u32 {
  var kept = 0u;
  var hitCount = 0u;
  if queued == 0u { return 0u; }
  var at = 0u;
  loop {
    let bucket = queuedAt(at).bucket;
    let bits = testBucket(bucket);
    enqueue(kept, Hits(bucket, bits));
    kept += u32(bits != 0u);
    hitCount += countOneBits(bits);
    at++;
    continuing { break if at == queued; }
  }
  queuedHits = kept;
  return hitCount;
}

// The query within the group, and the leaf, of the lowest bit.
fn hitAt(hits: Hits) -> vec2u {
  let bit = firstTrailingBit(hits.bits);
  return vec2u(bit % GROUP, hits.bucket * BUCKET + bit / GROUP);
}

fn tagsAllow(query: u32, leaf: u32) -> bool {
#if $WORLDS
  if !shareAWorld(labelOfQuery(query).xx, labels[placeOfLabel(leaf)].xx) { return false; }
#end
#if !$PLAIN
  if params.tagged != 0u { return mayPair(tagOfQuery(query), readLeafTag(leaf, bucketRoom)); }
#end
  return true;
}

// Goes through the queue's hits one by one, and moves those that are pairs to its front.
struct HitFilter { at: u32, untested: Hits, real: u32, kept: u32, tested: u32, pairs: u32 }
var<private> hitFilter: HitFilter;

// The query and the leaf.
fn nextCandidate() -> vec2u {
  if hitFilter.untested.bits == 0u {
    hitFilter.at++;
    hitFilter.untested = queuedAt(hitFilter.at);
    hitFilter.real = 0u;
  }
  return hitAt(hitFilter.untested) + vec2u(firstQuery, 0);
}

fn settleCandidate(isPair: bool) {
  let bits = hitFilter.untested.bits;
  hitFilter.real |= select(0u, bits & (0u - bits), isPair);
  hitFilter.pairs += u32(isPair);
  hitFilter.tested++;
  hitFilter.untested.bits = bits & (bits - 1u);
  if hitFilter.untested.bits == 0u && hitFilter.real != 0u {
    enqueue(hitFilter.kept, Hits(hitFilter.untested.bucket, hitFilter.real));
    hitFilter.kept++;
  }
}

// Takes out of the queue the hits that the tags or the volumes' own test reject, and returns how many are left.
fn dropFalseHits(hitCount: u32) -> u32 {
  if hitCount == 0u { return 0u; }
  hitFilter = HitFilter(0, queuedAt(0), 0, 0, 0, 0);
#if $BY_DISTANCE
  let boundsSuffice = marginSquares();
#else
  let boundsSuffice = $BOUNDS_ARE_EXACT && bitcast<i32>(margin()) == 0;
#end
  if boundsSuffice && params.tagged == 0u && !$WORLDS { return hitCount; }
  loop {
#if $HAS_QUICK_TEST
    // The full test stands outside this loop, so that lanes that are sure do not pay for it.
    var candidate: vec2u;
    var quick: QuickAnswer;
    loop {
      candidate = nextCandidate();
      quick = QuickAnswer(true, false);
      if tagsAllow(candidate.x, candidate.y) { quick = quickTest(candidate.x, candidate.y); }
      if quick.sure { settleCandidate(quick.overlap); }
      continuing { break if !quick.sure || hitFilter.tested == hitCount; }
    }
    if !quick.sure { settleCandidate(volumesOverlap(candidate.x, candidate.y)); }
#else
    let candidate = nextCandidate();
    settleCandidate(tagsAllow(candidate.x, candidate.y) && (boundsSuffice || volumesOverlap(candidate.x, candidate.y)));
#end
    continuing { break if hitFilter.tested == hitCount; }
  }
  queuedHits = hitFilter.kept;
  return hitFilter.pairs;
}

struct Task { owner: u32, group: u32, start: u32, end: u32 }

fn firstTask(thread: u32, buckets: u32) -> Task {
  let group = thread / params.slices;
  let length = (buckets + params.slices - 1u) / params.slices;
  let start = (thread % params.slices) * length;
  return Task(thread, group, max(start, select(0u, group * GROUP / BUCKET, LATER_ONLY)), min(start + length, buckets));
}

fn sharedTask(thread: u32, buckets: u32) -> Task {
  let walk = readLongWalk(params.firstLongWalk + thread / sharing.slices);
  let length = (buckets - walk.resumeAt + sharing.slices - 1u) / sharing.slices;
  let start = walk.resumeAt + (thread % sharing.slices) * length;
  return Task(sharing.firstOwner + thread, walk.group, start, min(start + length, buckets));
}

fn main(thread: u32) {
  let resumed = params.resumes != 0u;
  if thread >= select((queryCount() + GROUP - 1u) / GROUP * params.slices, sharedCount(), resumed) { return; }
  var task = firstTask(thread, nodes.header.bucketCount);
  if resumed { task = sharedTask(thread, nodes.header.bucketCount); }
#if $COOPERATIVE
  ownQueue = thread % LANES;
#end
  firstQuery = task.group * GROUP;
  bucketRoom = nodes.header.bucketRoom;
  loadQueries();

  var cursor = cursorOver(task.start, task.end, !LATER_ONLY);
  var pairs = 0u;
  var hits = 0u;
  var wastedBefore = 0u;
  var stopped = 0u;
  var pausing = false;
  loop {
    var count = testBuckets(walkOn(&cursor, QUEUE, ROUND_VISITS));
    hits += count;
#if !$PLAIN || !$BOUNDS_ARE_EXACT
    count = dropFalseHits(count);
#end
    if count > 0u && !append(task, count, pairs) { stopped |= STATUS_STOPPED_EARLY; }
    pairs += count;
    pausing = cursor.next == END || (params.mayCut != 0u && cursor.visits + hits * 4u / GROUP > LONG_WALK);
    let wasted = hits - pairs + select(0u, cursor.visits / VISITS_IN_A_TEST, resumed) - wastedBefore;
    // Few walks waste enough to touch the shared total before their end.
    if wasted > select(32u, 0u, pausing) {
      if atomicAdd(&counters[WASTED], wasted) + wasted > params.maxWastedTests { stopped |= STATUS_OVER_BUDGET; }
      wastedBefore += wasted;
    }
    continuing { break if pausing || stopped != 0u; }
  }

  finish(task, pairs);
  if stopped != 0u {
    atomicOr(&counters[STOPPED], stopped);
  } else if cursor.next != END {
    worklist[params.firstLongWalk + atomicAdd(&counters[LONG_WALKS], 1u)] = vec2u(task.group, bucketToResumeAt(cursor));
  }
#if $COUNT_VISITS
  atomicAdd(&counters[VISITS], cursor.visits);
  atomicMax(&counters[LONGEST_WALK], cursor.visits);
#end
}
