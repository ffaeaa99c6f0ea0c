#include "layout.wgsl"

// An object's filter and group, or those of many objects merged, so that a walk can skip a subtree
// that it may not pair with. `notLowestId` is the lowest id among them with its bits flipped, for settling ties.
struct Tag { categories: u32, mask: u32, group: u32, notLowestId: u32 }

fn uniteTags(a: Tag, b: Tag) -> Tag {
  var group = select(0u, a.group, a.group == b.group);
  if a.categories == 0u { group = b.group; }
  if b.categories == 0u { group = a.group; }
  return Tag(a.categories | b.categories, a.mask | b.mask, group, max(a.notLowestId, b.notLowestId));
}

fn mayPair(a: Tag, b: Tag) -> bool {
  return ((a.categories & b.mask) != 0u) & ((b.categories & a.mask) != 0u) & ((a.group == 0u) | (a.group != b.group));
}

// From the kernel's spans `filters` and `groups`.
fn readTag(id: u32) -> Tag {
  var tag = Tag(0xffffffff, 0xffffffff, 0, ~id);
  if filtersGiven() { tag = Tag(filters[filtersAt(id)], filters[filtersAt(id) + 1u], 0, ~id); }
  if groupsGiven() { tag.group = groups[groupsAt(id)]; }
  return tag;
}

fn readNodeTag(link: u32, bucketRoom: u32) -> Tag {
  let quad = nodes.quads[NODE_TAGS * bucketRoom + link];
  return Tag(quad.x, quad.y, quad.z, quad.w);
}

fn writeNodeTag(link: u32, bucketRoom: u32, tag: Tag) {
  nodes.quads[NODE_TAGS * bucketRoom + link] = vec4u(tag.categories, tag.mask, tag.group, tag.notLowestId);
}

fn readLeafTag(slot: u32, bucketRoom: u32) -> Tag {
  let quad = nodes.quads[LEAF_FILTERS * bucketRoom + slot / 2u];
  let own = select(quad.xy, quad.zw, slot % 2u == 1u);
  return Tag(own.x, own.y, leaves[slot].group, 0);
}
