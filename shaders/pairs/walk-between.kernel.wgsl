// Finds the pairs between two sets: the queries stand in the worklist, and the tree is that of the `targets`.
#include "../tree/in-frame.wgsl"
#include "walk.wgsl"
#option TargetKind: word
#option TargetShape: word
#option TARGET_WORDS: number
// There is one overlap test for each two shapes, which takes them in a fixed order.
#option TARGET_FIRST: flag

struct Params {
  // Each group's walk starts as this many slices, or is one that may be cut short, or is the rest of one that was.
  slices: u32,
  mayCut: Flag,
  resumes: Flag,
  tagged: Flag,
  margin: f32,
  marginInFrame: f32,
  maxPairs: u32,
  giveUpAfter: u32,
  maxWastedTests: u32,
  firstCount: u32,
  firstLongWalk: u32,
}
@count var<uniform> queryCount: u32;
@count var<uniform> sharedCount: u32;
@bind var<uniform> sharing: Sharing;
@bind var<storage> nodes: TreeNodes;
@bind var<storage> leaves: array<Leaf>;
@span var<storage> volumes: array<u32>;
@span var<storage> targets: array<u32>;
@bind var<storage, read_write> worklist: array<vec2u>;
@bind var<storage, read_write> found: array<vec2u>;
@bind var<storage, read_write> counters: array<atomic<u32>>;

const WITHIN_SET = false;

fn boundsOfQuery(query: u32) -> Bounds {
  if queryId(query) == $FREE_SLOTu { return NOWHERE; }
  return boundsIn(nodes.header.frame, volumeOfQuery(query));
}

fn tagOfQuery(query: u32) -> Tag { return Tag(worklist[2u * query + 1u].x, worklist[2u * query + 1u].y, worklist[2u * query].y); }

fn volumeOfQuery(query: u32) -> $Shape { return load$Kind(readVolume(queryId(query))); }

fn volumeOfLeaf(leaf: u32) -> $TargetShape {
  let at = targetsAt(leaves[leaf].id);
  return load$TargetKind(Packed$TargetKind(
#for word in 0..$TARGET_WORDS
    targets[at + $word],
#end
  ));
}

fn volumesOverlap(query: u32, leaf: u32) -> bool {
#if $TARGET_FIRST
  return overlap$TargetShape$Shape(volumeOfLeaf(leaf), volumeOfQuery(query), margin());
#else
  return overlap$Shape$TargetShape(volumeOfQuery(query), volumeOfLeaf(leaf), margin());
#end
}

fn quickTest(query: u32, leaf: u32) -> QuickAnswer { return quickTestObbs(volumeOfQuery(query), volumeOfLeaf(leaf), margin()); }
