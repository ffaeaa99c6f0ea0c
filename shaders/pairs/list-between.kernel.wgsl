// Finds the neighbours in a tree of each query in the worklist.
#include "list-output.wgsl"
#include "listed-queries.wgsl"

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
