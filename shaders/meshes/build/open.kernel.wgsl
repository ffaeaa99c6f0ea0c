// Gives a draft its children, and counts those that need drafts of their own. The first level is the clusters that are left.
#include "../../gpu/each-thread.wgsl"
#include "drafts.wgsl"

struct Params { level: u32 }
@count var<uniform> draftCount: u32;
@bind var<storage> clusters: array<Cluster>;
@bind var<storage> branches: array<Branch>;
@bind var<storage> draftLevels: array<DraftLevel>;
@bind var<storage, read_write> drafts: array<Draft>;
@bind var<storage, read_write> draftMeshes: array<u32>;
@bind var<storage, read_write> sums: array<u32>;

fn main(thread: u32) {
  if thread >= draftCount() { return; }
  let at = draftLevels[params.level].first + thread;
  if params.level == 0u {
    drafts[at] = Draft(vec4u(clusters[at].link), 0, 0, NO_PLACE);
    draftMeshes[at] = clusters[at].mesh;
  }
  let children = opened(drafts[at].children.x);
  drafts[at].children = children;
  sums[thread] = dot(vec4u(facesUnderEach(children) > vec4u(FACES_IN_A_LEAF)), vec4u(1));
}
