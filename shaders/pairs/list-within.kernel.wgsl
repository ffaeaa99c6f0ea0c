// Finds the neighbours of each leaf of a tree among the others.
#include "leaf-volume.wgsl"
#include "list-output.wgsl"

struct Params {
  // Each group's walk starts as this many slices, or is one that may be cut short, or is the rest of one that was.
  slices: u32,
  mayCut: Flag,
  resumes: Flag,
  tagged: Flag,
  margin: f32,
  marginInFrame: f32,
  room: u32,
  giveUpAfter: u32,
  maxWastedTests: u32,
  firstCount: u32,
  firstLongWalk: u32,
  firstQueryLabel: u32,
  // Whether `targets` are in the order of the leaves, as a shared tree's copies are.
  targetsByLeaf: Flag,
}
@count var<uniform> queryCount: u32;
@count var<uniform> sharedCount: u32;
@bind var<uniform> sharing: Sharing;
@bind var<storage> nodes: TreeNodes;
@bind var<storage> leaves: array<Leaf>;
@bind var<storage> labels: array<vec4u>;
@span var<storage> volumes: array<u32>;
@span var<storage> targets: array<u32>;
@bind var<storage, read_write> worklist: array<vec2u>;
@bind var<storage, read_write> found: array<u32>;
@bind var<storage, read_write> counters: array<atomic<u32>>;

const WITHIN_SET = true;

fn boundsOfQuery(query: u32) -> Bounds { return Bounds(leaves[query].lo, leaves[query].hi); }
fn tagOfQuery(query: u32) -> Tag { return readLeafTag(query, bucketRoom); }

// A pair must stand in both lists or neither, even by rounding. So each side's bounds are widened in turn, and the
// earlier leaf always comes first.
fn meetsBack(query: u32, leaf: u32) -> bool {
  return bitcast<i32>(margin()) == 0 || meet(widened(boundsOfQuery(leaf), params.marginInFrame), boundsOfQuery(query));
}

fn volumesOverlap(query: u32, leaf: u32) -> bool {
  return meetsBack(query, leaf) && overlap$TargetShape$TargetShape(volumeOfLeaf(min(query, leaf)), volumeOfLeaf(max(query, leaf)), margin());
}

fn quickTest(query: u32, leaf: u32) -> QuickAnswer {
  if !meetsBack(query, leaf) { return QuickAnswer(true, false); }
  return quickTestObbs(volumeOfLeaf(min(query, leaf)), volumeOfLeaf(max(query, leaf)), margin());
}
