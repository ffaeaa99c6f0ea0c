// Gathers one bucket of objects into leaves, in sorted order if there is one, and writes the bucket's
// node if a tree is wanted. Empty and invalid objects become leaves that meet nothing.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "bounds.wgsl"
#include "radix.wgsl"

@param sorted: u32;
@param withTree: u32;
@param tagged: u32;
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
  for (var slot = bucket * BUCKET; slot < (bucket + 1u) * BUCKET; slot++) {
    var id = min(slot, count - 1u);
    if params.sorted != 0u { id = entries[id].y; }
    let words = readVolume(id);
    let state = select(VOLUME_EMPTY, state$Kind(words), slot < count);
    if state == VOLUME_INVALID { reportInvalid(params.firstIndex + id); }
    let found = boundsOf$Shape(load$Kind(words));
    let solid = state == VOLUME_SOLID;
    let bounds = Bounds(select(NOWHERE.lo, found.lo, solid), select(NOWHERE.hi, found.hi, solid));
    leaves[slot] = Leaf(bounds.lo, id, bounds.hi);
    united = unite(united, bounds);
    if params.tagged != 0u {
      let tag = tagOf(id);
      tags[params.leafTags + slot] = tag;
      if solid { unitedTag = uniteTags(unitedTag, tag); }
    }
  }
  if params.withTree != 0u {
    nodes[bucketLink(bucket)] = Node(united.lo, END, united.hi, linkTo(bucket + 1u));
    if params.tagged != 0u { tags[params.nodeTags + bucketLink(bucket)] = unitedTag; }
  }
}
