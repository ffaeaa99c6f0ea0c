// Gathers one bucket of objects into leaves, in sorted order if there is one, and writes the bucket's node.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "in-frame.wgsl"
#include "radix.wgsl"
#include "tags.wgsl"
#option TAGGED: flag
// 1 or BUCKET.
#option UNROLL: number

// `firstIndex` is added to the index of an invalid object, to tell two sets apart.
struct Params { sorted: Flag, bucketRoom: u32, firstLeaf: u32, firstFork: u32, firstVolume: u32, firstWorld: u32, firstIndex: u32 }
@count var<uniform> objectCount: u32;
@bind var<uniform> frame: Frame;
@bind var<storage> entries: array<vec2u>;
@span var<storage> volumes: array<u32>;
@span var<storage> filters: array<u32>;
@span var<storage> groups: array<u32>;
@bind var<storage, read_write> leaves: array<Leaf>;
@bind var<storage, read_write> nodes: TreeNodes;
@bind var<storage, read_write> report: Report;

var<private> united: Bounds = NOWHERE;
var<private> unitedTag: Tag;
var<private> invalid: u32;
var<private> lowestInvalid: u32 = 0xffffffff;
var<private> lastTwoFilters: vec4u;

fn writeLeaf(slot: u32, id: u32, ends: vec2u, present: bool) {
  var words = readVolume(id);
  words[0] = ends.x;
  words[$WORDS - 1] = ends.y;
  let state = select(VOLUME_EMPTY, state$Kind(words), present);
  invalid += u32(state == VOLUME_INVALID);
  lowestInvalid = select(lowestInvalid, min(lowestInvalid, id), state == VOLUME_INVALID);
  let bounds = boundsOr(NOWHERE, boundsIn(frame, load$Kind(words)), state == VOLUME_SOLID);
  united = unite(united, bounds);
  var tag = Tag();
#if $TAGGED
  tag = readTag(id);
  if state == VOLUME_SOLID { unitedTag = uniteTags(unitedTag, tag); }
  lastTwoFilters = vec4u(lastTwoFilters.zw, tag.categories, tag.mask);
  if slot % 2u == 1u { nodes.quads[LEAF_FILTERS * params.bucketRoom + slot / 2u] = lastTwoFilters; }
#end
  leaves[slot] = Leaf(bounds.lo, id, bounds.hi, tag.group);
}

fn writeLeaves(first: u32, count: u32) {
#for k in 0..$UNROLL
  var id$k = min(first + $k, count - 1u);
  if params.sorted != 0u { id$k = entries[id$k].y; }
#end
  // The ends of all the volumes are asked for first, so that their cache misses overlap.
#for k in 0..$UNROLL
  let ends$k = vec2u(volumes[volumesAt(id$k)], volumes[volumesAt(id$k) + $WORDS - 1]);
#end
#for k in 0..$UNROLL
  writeLeaf(first + $k, id$k, ends$k, first + $k < count);
#end
}

fn main(bucket: u32) {
  let count = objectCount();
  if bucket == 0u {
    let hasBranches = u32(params.sorted != 0u && count > BUCKET);
    nodes.header = TreeHeader(frame, bucketsFor(count), params.bucketRoom, hasBranches, count, params.firstLeaf, params.firstFork, params.firstVolume, params.firstWorld, array<vec4u, 2>());
  }
  if bucket >= bucketsFor(count) { return; }
  var first = bucket * BUCKET;
  loop {
    writeLeaves(first, count);
    first += $UNROLL;
    continuing { break if first % BUCKET == 0u; }
  }
  if invalid > 0u { reportSeveralInvalid(invalid, params.firstIndex + lowestInvalid); }

  var escape = bucketLink(bucket + 1u);
  if params.sorted != 0u { escape = linkTo(bucket + 1u); }
  writeNode(bucketLink(bucket), Node(united, END, escape));
#if $TAGGED
  writeNodeTag(bucketLink(bucket), params.bucketRoom, unitedTag);
#end
}
