// Finds the pairs within one set: the queries are the tree's own leaves.
#include "../kinds/chosen.wgsl"
#include "pair-output.wgsl"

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
}
@count var<uniform> queryCount: u32;
@count var<uniform> sharedCount: u32;
@bind var<uniform> sharing: Sharing;
@bind var<storage> nodes: TreeNodes;
@bind var<storage> leaves: array<Leaf>;
@bind var<storage> labels: array<vec4u>;
@span var<storage> volumes: array<u32>;
@bind var<storage, read_write> worklist: array<vec2u>;
@bind var<storage, read_write> found: array<vec2u>;
@bind var<storage, read_write> counters: array<atomic<u32>>;

const WITHIN_SET = true;

fn boundsOfQuery(query: u32) -> Bounds { return Bounds(leaves[query].lo, leaves[query].hi); }
fn tagOfQuery(query: u32) -> Tag { return readLeafTag(query, bucketRoom); }

fn volumeOfLeaf(leaf: u32) -> $Shape { return load$Kind(readVolume(leaves[leaf].id)); }
fn volumesOverlap(query: u32, leaf: u32) -> bool { return overlap$Shape$Shape(volumeOfLeaf(query), volumeOfLeaf(leaf), margin()); }
fn quickTest(query: u32, leaf: u32) -> QuickAnswer { return quickTestObbs(volumeOfLeaf(query), volumeOfLeaf(leaf), margin()); }
