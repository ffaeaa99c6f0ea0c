// The meshes of a batch are clustered from the bottom up (Meister and Bittner, 2018). Their faces are sorted by mesh and
// along a curve. In each round, two clusters merge if each is the other's best partner among its neighbours in that order.
#export Cluster Branch

// It starts with an AABB.
struct Cluster { front: vec4f, back: vec2f, link: u32, mesh: u32 }
fn clusterOf(lo: vec3f, hi: vec3f, link: u32, mesh: u32) -> Cluster { return Cluster(vec4f(lo, hi.x), hi.yz, link, mesh); }
fn loOf(cluster: Cluster) -> vec3f { return cluster.front.xyz; }
fn hiOf(cluster: Cluster) -> vec3f { return vec3f(cluster.front.w, cluster.back); }

// What a merge leaves. A link is a branch's index, or a face's with IS_FACE.
struct Branch { children: vec2u, faces: u32, area: f32 }
const IS_FACE = 0x80000000u;

// Half the surface of a box, which stops growing before it would overflow.
fn areaBetween(lo: vec3f, hi: vec3f) -> f32 {
  let sides = min(hi - lo, vec3f(0x1p60f));
  return dot(sides, sides.yzx);
}

// From the kernel's `branches`. A face counts as one that has no children.
fn branchAt(link: u32) -> Branch {
  if link >= IS_FACE { return Branch(vec2u(link), 1, 0); }
  return branches[link];
}
