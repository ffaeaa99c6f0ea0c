// Writes the branches that span `span` buckets, from the level below. Threads look at buckets that lie a child's span
// apart, so one of them falls in each branch's first child, and writes that branch.
#include "../gpu/each-thread.wgsl"
#include "forest.wgsl"

struct Params { span: u32 }
@bind var<storage> sections: array<Section>;
@bind var<storage> faces: array<Face>;
@bind var<storage, read_write> nodes: array<ForestNode>;

fn main(thread: u32) {
  let childSpan = params.span / FAN;
  let bucket = thread * childSpan;
  let section = sections[faces[bucket * FACES_IN_A_BUCKET].section];
  let start = (bucket - section.firstBucket) & ~(childSpan - 1u);
  // A lone child stands for its parent.
  if (start & (params.span - 1u)) != 0u || start + childSpan >= section.buckets { return; }
  let first = linkAt(section.firstBucket, section.buckets, start, childSpan);
  var branch = nodes[first];
  for (var child = 1u; child < FAN && branch.escape != NONE; child++) {
    let next = nodes[branch.escape];
    branch = ForestNode(min(branch.lo, next.lo), first, max(branch.hi, next.hi), next.escape);
  }
  nodes[linkAt(section.firstBucket, section.buckets, start, params.span)] = branch;
}
