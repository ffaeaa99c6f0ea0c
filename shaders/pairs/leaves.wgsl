// Gathers one bucket of objects into leaves, in sorted order if there is one, and writes the bucket's
// node. Empty and invalid objects become leaves that meet nothing.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "bounds.wgsl"
#include "radix.wgsl"

@param sorted: u32;
@param withNodes: u32;
@param hasFilters: u32;
@param hasGroups: u32;
@param nodeTags: u32;
@param leafTags: u32;
// Added to the index of an invalid object, to tell the two sets apart.
@param firstIndex: u32;
@span var<storage> filters;
@span var<storage> groups;
@bind var<storage, read_write> leaves: array<Leaf>;
@bind var<storage, read_write> nodes: array<Node>;
@bind var<storage, read_write> tags: array<Tag>;

fn tagOf(id: u32) -> Tag {
  var tag = Tag(0xffffffff, 0xffffffff, 0);
  if params.hasFilters != 0u { tag = Tag(filters[filtersAt(id)], filters[filtersAt(id) + 1u], 0); }
  if params.hasGroups != 0u { tag.group = groups[groupsAt(id)]; }
  return tag;
}

fn main(bucket: u32) {
  let count = itemCount();
  if bucket >= bucketsFor(count) { return; }
  var united = NOWHERE;
  var unitedTag = Tag();
  var invalid = 0u;
  var lowestInvalid = 0xffffffffu;
#repeat k $BUCKET
  var id$k = min(bucket * BUCKET + $k, count - 1u);
  if params.sorted != 0u { id$k = entries[id$k].y; }
#end
  // The ends of all the volumes are asked for first, so that their cache misses overlap.
#repeat k $BUCKET
  let ends$k = vec2u(volumes[volumesAt(id$k)], volumes[volumesAt(id$k) + 1 + $INNER_WORDS]);
#end
#repeat k $BUCKET
  {
    let slot = bucket * BUCKET + $k;
    let id = id$k;
    let words = Packed$Kind(
      ends$k.x,
#repeat word $INNER_WORDS
      volumes[volumesAt(id) + 1 + $word],
#end
      ends$k.y,
    );
    let state = select(VOLUME_EMPTY, state$Kind(words), slot < count);
    invalid += u32(state == VOLUME_INVALID);
    lowestInvalid = select(lowestInvalid, min(lowestInvalid, id), state == VOLUME_INVALID);
    let found = boundsOf$Shape(load$Kind(words));
    let solid = state == VOLUME_SOLID;
    let bounds = Bounds(select(NOWHERE.lo, found.lo, solid), select(NOWHERE.hi, found.hi, solid));
    leaves[slot] = Leaf(bounds.lo, id, bounds.hi);
    united = unite(united, bounds);
#if $TAGGED
    let tag = tagOf(id);
    tags[params.leafTags + slot] = tag;
    if solid { unitedTag = uniteTags(unitedTag, tag); }
#end
  }
#end
  if invalid > 0u { reportSeveralInvalid(invalid, params.firstIndex + lowestInvalid); }
  if params.withNodes == 0u { return; }
  var escape = bucketLink(bucket + 1u);
  if params.sorted != 0u { escape = linkTo(bucket + 1u); }
  nodes[bucketLink(bucket)] = Node(united.lo, END, united.hi, escape);
#if $TAGGED
  tags[params.nodeTags + bucketLink(bucket)] = unitedTag;
#end
}
