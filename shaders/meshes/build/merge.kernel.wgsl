// Writes the next round's clusters, and a branch for each two that merge.
#include "../../gpu/each-thread.wgsl"
#include "../../sort/prefix.wgsl"
#include "clusters.wgsl"

struct Params { levels: vec4u, faceCount: u32 }
@count var<uniform> clusterCount: u32;
@bind var<storage> clusters: array<Cluster>;
@bind var<storage> partners: array<u32>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> nextClusters: array<Cluster>;
@bind var<storage, read_write> branches: array<Branch>;
@bind var<storage, read_write> nextCount: u32;

fn main(at: u32) {
  if at >= clusterCount() { return; }
  let partner = partners[at];
  let merges = (partner != at) & (partners[partner] == at);
  let keptBefore = sumBefore(params.levels, at);
  let isKept = !merges | (at < partner);
  if at + 1u == clusterCount() { nextCount = keptBefore + u32(isKept); }
  if !isKept { return; }
  var own = clusters[at];
  if merges {
    let other = clusters[partner];
    let lo = min(loOf(own), loOf(other));
    let hi = max(hiOf(own), hiOf(other));
    // Each cluster that has left the list left one branch.
    let branch = params.faceCount - clusterCount() + partner - sumBefore(params.levels, partner);
    branches[branch] = Branch(vec2u(own.link, other.link), branchAt(own.link).faces + branchAt(other.link).faces, areaBetween(lo, hi));
    own = clusterOf(lo, hi, branch, own.mesh);
  }
  nextClusters[keptBefore] = own;
}
