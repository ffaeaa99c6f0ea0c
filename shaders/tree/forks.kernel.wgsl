// Writes the fork of one branch.
#include "../gpu/each-thread.wgsl"
#include "forks.wgsl"
#include "layout.wgsl"

struct Params {}
@count var<uniform> objectCount: u32;
// Only read, but a part of the same buffer as `forks`.
@bind var<storage, read_write> nodes: TreeNodes;
@bind var<storage, read_write> forks: array<vec4u>;

fn main(branch: u32) {
  if branch + 1u >= bucketsFor(objectCount()) { return; }
  let leftLink = readNode(branchLink(branch)).first;
  let leftNode = readNode(leftLink);
  let turned = nodes.header.frame.turned != 0u;
  let left = blockAround(leftNode.bounds, turned);
  let right = blockAround(readNode(leftNode.escape).bounds, turned);
  forks[FORK_QUADS * branch] = vec4u(bitcast<vec3u>(left.centre), leftLink);
  forks[FORK_QUADS * branch + 1u] = vec4u(bitcast<vec3u>(right.centre), leftNode.escape);
  forks[FORK_QUADS * branch + 2u] = vec4u(packHalves(left.half, right.half), 0);
}
