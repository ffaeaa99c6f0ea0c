// Starts the next level's drafts, for those of a draft's children that are too full for a leaf.
#include "../../gpu/each-thread.wgsl"
#include "../../sort/prefix.wgsl"
#include "drafts.wgsl"

struct Params { levels: vec4u, level: u32 }
@count var<uniform> draftCount: u32;
@bind var<storage> branches: array<Branch>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> draftLevels: array<DraftLevel>;
@bind var<storage, read_write> drafts: array<Draft>;
@bind var<storage, read_write> draftMeshes: array<u32>;

fn main(thread: u32) {
  if thread >= draftCount() { return; }
  let at = draftLevels[params.level].first + thread;
  let firstBelow = draftLevels[params.level].first + draftCount();
  let children = drafts[at].children;
  var next = firstBelow + sumBefore(params.levels, thread);
  var firstFace = drafts[at].firstFace;
  drafts[at].firstDraft = next;
  for (var k = 0u; k < 4u; k++) {
    let faces = facesUnder(pickedFrom(children, k));
    if faces > FACES_IN_A_LEAF {
      drafts[next] = Draft(vec4u(pickedFrom(children, k)), firstFace, 0, 4u * at + k);
      draftMeshes[next] = draftMeshes[at];
      next++;
    }
    firstFace += faces;
  }
  if thread + 1u == draftCount() { draftLevels[params.level + 1u] = DraftLevel(next - firstBelow, firstBelow); }
}
