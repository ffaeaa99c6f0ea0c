// The binary trees of a batch are cut into nodes of four children, a level at a time. A draft is one such node.
#include "../set.wgsl"
#include "clusters.wgsl"
#export Draft DraftLevel

// Until the draft is opened, its first child is its whole subtree. The children that become nodes have the drafts from
// `firstDraft` on. `above` is a place among the drafts, and `firstFace` counts within the mesh.
struct Draft { children: vec4u, firstFace: u32, firstDraft: u32, above: u32 }
struct DraftLevel { count: u32, first: u32 }

const NO_CHILD = 0xffffffffu;

fn facesUnder(link: u32) -> u32 { return select(branchAt(link).faces, 0u, link == NO_CHILD); }
fn facesUnderEach(links: vec4u) -> vec4u { return vec4u(facesUnder(links.x), facesUnder(links.y), facesUnder(links.z), facesUnder(links.w)); }

// The four subtrees that are left after opening the largest each time, and first those that are too full for a leaf.
fn opened(link: u32) -> vec4u {
  var links = vec4u(link, NO_CHILD, NO_CHILD, NO_CHILD);
  var ranks = vec4u(u32(link < IS_FACE), 0, 0, 0);
  for (var used = 1u; used < 4u && any(ranks != vec4u(0)); used++) {
    let most = max(max(ranks.x, ranks.y), max(ranks.z, ranks.w));
    let k = select(select(select(3u, 2u, ranks.z == most), 1u, ranks.y == most), 0u, ranks.x == most);
    let children = branchAt(pickedFrom(links, k)).children;
    links = withTwoAt(links, k, children);
    ranks = withTwoAt(ranks, k, vec2u(rankToOpen(children.x), rankToOpen(children.y)));
  }
  return links;
}

// Of equal areas, the fuller comes first.
fn rankToOpen(link: u32) -> u32 {
  let branch = branchAt(link);
  return select(bitcast<u32>(branch.area) + min(branch.faces, 0xffffu) + select(0u, SIGN_BIT, branch.faces > FACES_IN_A_LEAF), 0u, link >= IS_FACE);
}

fn withTwoAt(four: vec4u, k: u32, two: vec2u) -> vec4u {
  let places = vec4u(0, 1, 2, 3);
  return select(select(select(four.xxyz, two.yyyy, places == vec4u(k + 1u)), two.xxxx, places == vec4u(k)), four, places < vec4u(k));
}
