// Finds the pairs of GROUP neighbouring queries in one walk. It works in rounds of short loops, so that
// neighbouring threads do the same thing at the same time: queue the buckets that a query meets, test
// their leaves, run the volumes' own test on the hits, and write out what is left.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "../gpu/read-volume.wgsl"
#include "../lib/overlap.wgsl"
#include "../lib/round.wgsl"
#include "tally.wgsl"

@param firstSum: u32;
@param targetCount: u32;
@param withTree: u32;
@param oneSet: u32;
@param tagged: u32;
@param nodeTags: u32;
@param queryTags: u32;
@param leafTags: u32;
@param margin: f32;
@bind var<uniform> liveTargetCount: u32;
@bind var<storage> queries: array<Leaf>;
@bind var<storage> leaves: array<Leaf>;
@bind var<storage> nodes: array<Node>;
@bind var<storage> tags: array<Tag>;
@span var<storage> targets;
@bind var<storage, read_write> found: array<vec2u>;
@bind var<storage, read_write> tally: array<atomic<u32>>;

const QUEUE = $QUEUEu;

// Bit leaf * GROUP + query is set for each leaf of the bucket that meets a query.
struct Hits { bucket: u32, bits: u32 }

var<private> firstQuery: u32;
var<private> unitedTag: Tag;
#repeat q $QUERY_GROUP
var<private> query$q: Bounds;
#end
var<private> next: u32;
var<private> endBucket: u32;
var<private> visits: u32;
var<private> queue: array<Hits, QUEUE>;

fn margin() -> f32 { return select(params.margin, 0f, $PLAIN); }
fn isTagged() -> bool { return !$PLAIN && params.tagged != 0u; }

fn loadQuery(slot: u32) -> Bounds {
  let present = slot < itemCount();
  let at = select(0u, slot, present);
  var bounds = Bounds(select(NOWHERE.lo, queries[at].lo, present), select(NOWHERE.hi, queries[at].hi, present));
#if !$PLAIN
  if bounds.lo.x != NOWHERE.lo.x {
    if isTagged() { unitedTag = uniteTags(unitedTag, tags[params.queryTags + slot]); }
    if bitcast<i32>(margin()) > 0 {
      let below = addUp(vec3f(margin()), clampToFinite(fromOrderKeys(-bounds.lo)));
      bounds = Bounds(-orderKeys(below), orderKeys(addUp(vec3f(margin()), clampToFinite(fromOrderKeys(bounds.hi)))));
    }
  }
#end
  return bounds;
}

// A bit for each query that meets the bounds.
fn queriesMeeting(bounds: Bounds) -> u32 {
  var bits = 0u;
#repeat q $QUERY_GROUP
  bits |= select(0u, 1u << $q, meet(query$q, bounds));
#end
  return bits;
}

fn queueBuckets() -> u32 {
  var queued = 0u;
  while (next != END) & (queued < QUEUE) {
    let node = nodes[next];
    var hit = queriesMeeting(Bounds(node.lo, node.hi)) != 0u;
#if !$PLAIN
    if isTagged() { hit &= mayPair(unitedTag, tags[params.nodeTags + next]); }
#end
    let isBucket = node.first == END;
    if hit & isBucket {
      queue[queued].bucket = next / 2u;
      queued++;
    }
    next = select(select(END, node.escape, startOf(node.escape) < endBucket), node.first, hit & !isBucket);
    visits++;
  }
  return queued;
}

fn testBucket(bucket: u32) -> u32 {
  var bits = 0u;
#repeat k $BUCKET
  {
    let slot = bucket * BUCKET + $k;
    // Within one set, a query pairs with later leaves only.
    let earlier = select(GROUP, min(slot - firstQuery, GROUP), params.oneSet != 0u);
    let allowed = select((1u << earlier) - 1u, 0u, (params.oneSet != 0u) & (slot < firstQuery));
    bits |= (queriesMeeting(Bounds(leaves[slot].lo, leaves[slot].hi)) & allowed) << ($k * GROUP);
  }
#end
  return bits;
}

// Keeps only the buckets with hits in the queue, and returns the number of hits.
fn testBuckets(queued: u32) -> u32 {
  var kept = 0u;
  var hitCount = 0u;
  if queued == 0u { return 0u; }
  var at = 0u;
  loop {
    let bucket = queue[at].bucket;
    let bits = testBucket(bucket);
    queue[kept] = Hits(bucket, bits);
    kept += u32(bits != 0u);
    hitCount += countOneBits(bits);
    at++;
    continuing { break if at == queued; }
  }
  return hitCount;
}

fn pairAt(bucket: u32, bits: u32) -> vec2u {
  let bit = firstTrailingBit(bits);
  return vec2u(firstQuery + bit % GROUP, bucket * BUCKET + bit / GROUP);
}

fn volumesOverlap(pair: vec2u) -> bool {
  let query = load$Kind(readVolume(queries[pair.x].id));
  let at = targetsAt(leaves[pair.y].id);
  let other = load$TargetKind(Packed$TargetKind(
#repeat word $TARGET_WORDS
    targets[at + $word],
#end
  ));
#if $TARGET_FIRST
  return overlap$TargetShape$Shape(other, query, margin());
#end
#if !$TARGET_FIRST
  return overlap$Shape$TargetShape(query, other, margin());
#end
}

// Takes out of the queue the hits that the tags or the volumes' own test reject, and returns how many are left.
fn dropFalseHits(hitCount: u32) -> u32 {
  let exact = $BOUNDS_ARE_EXACT && bitcast<i32>(margin()) == 0;
  if hitCount == 0u || (exact && !isTagged()) { return hitCount; }
  var left = 0u;
  var kept = 0u;
  var at = 0u;
  var hits = queue[0];
  var bits = hits.bits;
  var hit = 0u;
  loop {
    if bits == 0u {
      at++;
      hits = queue[at];
      bits = hits.bits;
    }
    let pair = pairAt(hits.bucket, bits);
    var real = !isTagged() || mayPair(tags[params.queryTags + pair.x], tags[params.leafTags + pair.y]);
    if real && !exact { real = volumesOverlap(pair); }
    hits.bits ^= select(bits & (0u - bits), 0u, real);
    bits &= bits - 1u;
    left += u32(real);
    if bits == 0u && hits.bits != 0u {
      queue[kept] = hits;
      kept++;
    }
    hit++;
    continuing { break if hit == hitCount; }
  }
  return left;
}

fn append(firstSlot: u32, count: u32, firstRank: u32) {
  let fitting = min(count, params.maxPairs - min(firstSlot, params.maxPairs));
  var hits = queue[0];
  var at = 0u;
  for (var done = 0u; done < fitting; done++) {
    if hits.bits == 0u {
      at++;
      hits = queue[at];
    }
    found[firstSlot + done] = pairAt(hits.bucket, hits.bits);
    atomicStore(&tally[RANKS + firstSlot + done], firstRank + done);
    hits.bits &= hits.bits - 1u;
  }
}

// A walk stops at the end of its slice. Without a tree, each bucket's escape is the next bucket.
fn startWalk(slice: u32) {
  let buckets = bucketsFor(min(params.targetCount, liveTargetCount));
  let start = max(select(0u, firstQuery / BUCKET, params.oneSet != 0u), slice * params.sliceLength);
  let end = min(buckets, (slice + 1u) * params.sliceLength);
  let fromRoot = params.withTree != 0u && params.oneSet == 0u && start == 0u && buckets > 1u;
  endBucket = end;
  next = select(END, select(bucketLink(start), branchLink(0), fromRoot), start < end);
}

fn main(thread: u32) {
  firstQuery = (thread / params.slices) * GROUP;
#repeat q $QUERY_GROUP
  query$q = loadQuery(firstQuery + $q);
#end
  startWalk(thread % params.slices);
  var total = 0u;
  loop {
    var count = testBuckets(queueBuckets());
#if $NEEDS_SECOND_LOOK
    count = dropFalseHits(count);
#end
    if count > 0u {
      if atomicLoad(&tally[FOUND]) > params.giveUpAfter { break; }
      append(atomicAdd(&tally[FOUND], count), count, total);
      total += count;
    }
    continuing { break if next == END; }
  }
  atomicStore(&tally[params.firstSum + thread], total);
#if $COUNT_VISITS
  atomicAdd(&tally[VISITS], visits);
  atomicMax(&tally[LONGEST_WALK], visits);
#end
}
