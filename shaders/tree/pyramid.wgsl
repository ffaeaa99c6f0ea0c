// A pyramid of bounds over the buckets, FAN to one at each level. Branches take their bounds from it by range queries,
// since workgroups cannot safely pass them up a tree. Level 0 is the buckets' own nodes, and the others lie one after
// another in the kernel's `pyramid`.
#include "tags.wgsl"
#option FAN: number
#option TAGGED: flag
#export PyramidCell

const FAN = $FANu;

struct PyramidCell { lo: vec3i, categories: u32, hi: vec3i, mask: u32, group: u32, notLowestId: u32 }

// Only cells that are full are built or read.
struct Level { first: u32, cells: u32 }
fn levelOne() -> Level { return Level(0, bucketsFor(objectCount()) / FAN); }
fn levelAbove(level: Level) -> Level { return Level(level.first + level.cells, level.cells / FAN); }

var<private> gathered: Bounds = NOWHERE;
var<private> gatheredTag: Tag;

fn gatherBucket(bucket: u32) {
  gathered = unite(gathered, readNode(bucketLink(bucket)).bounds);
#if $TAGGED
  gatheredTag = uniteTags(gatheredTag, readNodeTag(bucketLink(bucket), nodes.header.bucketRoom));
#end
}

fn gatherCell(at: u32) {
  gathered = unite(gathered, Bounds(pyramid[at].lo, pyramid[at].hi));
#if $TAGGED
  gatheredTag = uniteTags(gatheredTag, Tag(pyramid[at].categories, pyramid[at].mask, pyramid[at].group, pyramid[at].notLowestId));
#end
}
