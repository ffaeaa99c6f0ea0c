// A walk's stack in 64 bits. All that waits there is the other child of some branch above the walk's node, so it is
// enough to note at which depths.
#include "ordered-walk.wgsl"

alias Trail = vec2u;

fn bitAtDepth(depth: u32) -> Trail { return select(Trail(), Trail(1u << (depth % 32u)), Trail(depth / 32u) == Trail(0, 1)); }

// The child of a branch that leads to a node below it, and the other. The first child has the highest index on its side.
fn childrenToward(map: TreeMap, branch: u32, node: u32) -> vec2u {
  let links = childLinks(map, branch);
  return select(links.yx, links, entryOfNode(node) <= entryOfNode(links.x));
}

fn trailTo(walk: ptr<function, TreeWalk>, node: u32) -> Trail {
  var trail = Trail();
  var met = 0u;
  var link = (*walk).map.root;
  for (var depth = 0u; met < (*walk).waiting && depth < MAX_DEPTH; depth++) {
    let links = childrenToward((*walk).map, link, node);
    if (*walk).stack[met].link == links.y {
      trail |= bitAtDepth(depth);
      met++;
    }
    link = links.x;
  }
  return trail;
}

// The steps to what waits are lost, so none of it is passed over unseen.
fn followTrail(walk: ptr<function, TreeWalk>, node: u32, trail: Trail) {
  var left = trail;
  var link = (*walk).map.root;
  for (var depth = 0u; any(left != Trail()); depth++) {
    let links = childrenToward((*walk).map, link, node);
    if any((left & bitAtDepth(depth)) != Trail()) {
      (*walk).stack[(*walk).waiting] = Waiting(links.y, -LARGEST_FLOAT);
      (*walk).waiting++;
    }
    left &= ~bitAtDepth(depth);
    link = links.x;
  }
  (*walk).link = node;
}
