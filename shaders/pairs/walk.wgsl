// Finds the pairs of GROUP neighbouring queries in one walk, through the tree or along a slice of the
// buckets. Hits wait in a short queue, so that the hot loop stores nothing and threads run the costly
// exact test side by side.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "../lib/overlap.wgsl"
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
@span var<storage> volumes;
@span var<storage> targets;
@bind var<storage, read_write> found: array<vec2u>;
@bind var<storage, read_write> tally: array<atomic<u32>>;

const QUEUE = $QUEUEu;

// Bit leaf * GROUP + query is set for each leaf of the bucket that meets a query.
struct Hits { bucket: u32, bits: u32 }

var<private> firstQuery: u32;
var<private> hull: Bounds = NOWHERE;
var<private> hullTag: Tag;
#repeat q $QUERY_GROUP
var<private> query$q: Bounds;
#end
var<private> next: u32;
var<private> sliceEnd: u32;
var<private> visits: u32;
var<private> queue: array<Hits, QUEUE>;

fn loadQuery(slot: u32) -> Bounds {
  if slot >= itemCount() { return NOWHERE; }
  var bounds = Bounds(queries[slot].lo, queries[slot].hi);
  if bitcast<i32>(params.margin) > 0 && bounds.lo.x != NOWHERE.lo.x {
    let below = keysAbove(params.margin + clampToFinite(fromOrderKeys(-bounds.lo)));
    let above = keysAbove(params.margin + clampToFinite(fromOrderKeys(bounds.hi)));
    bounds = Bounds(-below, above);
  }
  hull = unite(hull, bounds);
  if params.tagged != 0u { hullTag = uniteTags(hullTag, tags[params.queryTags + slot]); }
  return bounds;
}

// Moves on to the next bucket that may hold a pair, and returns its link.
fn nextBucket() -> u32 {
  var link = END;
  if params.withTree == 0u {
    link = next;
    next = select(link + 2u, END, link + 2u >= sliceEnd || link == END);
    visits++;
    return link;
  }
  while next != END && link == END {
    let node = nodes[next];
    var hit = meet(hull, Bounds(node.lo, node.hi));
    if params.tagged != 0u { hit &= mayPair(hullTag, tags[params.nodeTags + next]); }
    let isBucket = node.first == END;
    link = select(END, next, hit & isBucket);
    next = select(node.escape, node.first, hit & !isBucket);
    visits++;
  }
  return link;
}

fn testBucket(bucket: u32) -> u32 {
  var bits = 0u;
  for (var k = 0u; k < BUCKET; k++) {
    let slot = bucket * BUCKET + k;
    let leaf = Bounds(leaves[slot].lo, leaves[slot].hi);
    var met = 0u;
#repeat q $QUERY_GROUP
    met |= select(0u, 1u << $q, meet(query$q, leaf));
#end
    // Within one set, a query pairs with later leaves only.
    let earlier = u32(clamp(i32(slot) - i32(firstQuery), 0, i32(GROUP)));
    bits |= (met & select(0xffffffffu, (1u << earlier) - 1u, params.oneSet != 0u)) << (k * GROUP);
  }
  return bits;
}

fn pairAt(bucket: u32, bits: u32) -> vec2u {
  let bit = firstTrailingBit(bits);
  return vec2u(firstQuery + bit % GROUP, bucket * BUCKET + bit / GROUP);
}

fn volumesOverlap(pair: vec2u) -> bool {
  let at = volumesAt(queries[pair.x].id);
  let query = load$Kind(Packed$Kind(
#repeat word $WORDS
    volumes[at + $word],
#end
  ));
  let otherAt = targetsAt(leaves[pair.y].id);
  let other = load$TargetKind(Packed$TargetKind(
#repeat word $TARGET_WORDS
    targets[otherAt + $word],
#end
  ));
  return $OVERLAP_TEST;
}

// Clears the hits that the tags or the volumes' own test reject, and returns how many are left.
fn dropFalseHits(hitCount: u32) -> u32 {
  let exact = $BOUNDS_ARE_EXACT && bitcast<i32>(params.margin) == 0;
  if exact && params.tagged == 0u { return hitCount; }
  var left = hitCount;
  var at = 0u;
  var bits = queue[0].bits;
  for (var hit = 0u; hit < hitCount; hit++) {
    if bits == 0u {
      at++;
      bits = queue[at].bits;
    }
    let pair = pairAt(queue[at].bucket, bits);
    let rest = bits & (bits - 1u);
    var real = params.tagged == 0u || mayPair(tags[params.queryTags + pair.x], tags[params.leafTags + pair.y]);
    if real && !exact { real = volumesOverlap(pair); }
    if !real {
      queue[at].bits ^= bits ^ rest;
      left--;
    }
    bits = rest;
  }
  return left;
}

fn append(firstSlot: u32, count: u32, firstRank: u32) {
  let fitting = min(count, params.maxPairs - min(firstSlot, params.maxPairs));
  var hits = queue[0];
  var at = 0u;
  for (var k = 0u; k < fitting; k++) {
    while hits.bits == 0u {
      at++;
      hits = queue[at];
    }
    found[firstSlot + k] = pairAt(hits.bucket, hits.bits);
    atomicStore(&tally[RANKS + firstSlot + k], firstRank + k);
    hits.bits &= hits.bits - 1u;
  }
}

fn startWalk(slice: u32) {
  let buckets = bucketsFor(min(params.targetCount, liveTargetCount));
  let own = select(0u, firstQuery / BUCKET, params.oneSet != 0u);
  let start = max(own, slice * params.sliceLength);
  let end = min(buckets, (slice + 1u) * params.sliceLength);
  sliceEnd = bucketLink(end);
  next = select(END, bucketLink(start), start < end && hull.lo.x != NOWHERE.lo.x);
  if params.withTree != 0u && params.oneSet == 0u && next != END && buckets > 1u { next = branchLink(0); }
}

fn main(thread: u32) {
  firstQuery = (thread / params.slices) * GROUP;
#repeat q $QUERY_GROUP
  query$q = loadQuery(firstQuery + $q);
#end
  startWalk(thread % params.slices);
  var total = 0u;
  while next != END {
    var queued = 0u;
    var hitCount = 0u;
    while queued < QUEUE {
      let link = nextBucket();
      if link == END { break; }
      let bits = testBucket(link / 2u);
      queue[queued] = Hits(link / 2u, bits);
      queued += u32(bits != 0u);
      hitCount += countOneBits(bits);
    }
    let count = dropFalseHits(hitCount);
    if count == 0u { continue; }
    if atomicLoad(&tally[FOUND]) > params.giveUpAfter { break; }
    append(atomicAdd(&tally[FOUND], count), count, total);
    total += count;
  }
  atomicStore(&tally[params.firstSum + thread], total);
#if $COUNT_VISITS
  atomicAdd(&tally[VISITS], visits);
  atomicMax(&tally[LONGEST_WALK], visits);
#end
}
