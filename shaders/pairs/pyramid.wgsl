// A pyramid of bounds over the buckets, FAN to one at each level, stored after the nodes. Branches take
// their bounds from it by range queries, since workgroups cannot safely pass them up a tree.
#include "tree.wgsl"

@param nodeTags: u32;
@bind var<storage, read_write> nodes: array<Node>;
@bind var<storage, read_write> tags: array<Tag>;

const FAN = $PYRAMID_FANu;

// Level 0 is the buckets' own nodes. Each later level has room for one cell more than it needs.
struct Level { first: u32, step: u32, room: u32 }
@param bucketRoom: u32;

fn bucketLevel() -> Level { return Level(bucketLink(0), 2, params.bucketRoom); }
fn levelAbove(level: Level) -> Level {
  return Level(level.first + level.step * level.room, 1, level.room / FAN + 1u);
}

var<private> gathered: Bounds = NOWHERE;
var<private> gatheredTag: Tag;

fn gather(level: Level, cell: u32) {
  let at = level.first + cell * level.step;
  gathered = unite(gathered, Bounds(nodes[at].lo, nodes[at].hi));
  if $TAGGED { gatheredTag = uniteTags(gatheredTag, tags[params.nodeTags + at]); }
}

fn writeGathered(at: u32, first: u32, escape: u32) {
  nodes[at] = Node(gathered.lo, first, gathered.hi, escape);
  if $TAGGED { tags[params.nodeTags + at] = gatheredTag; }
}
