// The tree of the pair finder. Leaves are the objects in sorted order, in buckets of BUCKET. Over the
// buckets stands a binary radix tree (Karras, 2012) with escape links, so a walk needs no stack.

const BUCKET = $BUCKETu;

struct Bounds { lo: vec3i, hi: vec3i }
const NOWHERE = Bounds(vec3i(0x7fffffff), vec3i(-0x7fffffff));

fn unite(a: Bounds, b: Bounds) -> Bounds { return Bounds(min(a.lo, b.lo), max(a.hi, b.hi)); }
fn meet(a: Bounds, b: Bounds) -> bool { return all((a.lo <= b.hi) & (b.lo <= a.hi)); }

struct Leaf { lo: vec3i, id: u32, hi: vec3i }
// `first` is the left child, and `escape` is where to go on after this node's whole subtree.
struct Node { lo: vec3i, first: u32, hi: vec3i, escape: u32 }

// Links: zero ends the walk, odd ones are buckets, even ones are branches.
const END = 0u;
fn bucketLink(bucket: u32) -> u32 { return 2u * bucket + 1u; }
fn branchLink(branch: u32) -> u32 { return 2u * branch + 2u; }
// The first bucket under a node that an escape leads to; past any bucket for END.
fn startOf(escape: u32) -> u32 { return (escape - 1u) / 2u; }
fn bucketsFor(leaves: u32) -> u32 { return (leaves + BUCKET - 1u) / BUCKET; }

// An object's filter and group, or those of many objects merged, so that a walk can skip a subtree
// that it may not pair with.
struct Tag { categories: u32, mask: u32, group: u32 }

fn uniteTags(a: Tag, b: Tag) -> Tag {
  var group = select(0u, a.group, a.group == b.group);
  if a.categories == 0u { group = b.group; }
  if b.categories == 0u { group = a.group; }
  return Tag(a.categories | b.categories, a.mask | b.mask, group);
}

fn mayPair(a: Tag, b: Tag) -> bool {
  return ((a.categories & b.mask) != 0u) & ((b.categories & a.mask) != 0u) & ((a.group == 0u) | (a.group != b.group));
}
