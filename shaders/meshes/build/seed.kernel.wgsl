// Makes a cluster of each face.
#include "../../gpu/each-thread.wgsl"
#include "../set.wgsl"
#include "clusters.wgsl"

struct Params { meshCount: u32 }
@bind var<storage> firstFaces: array<u32>;
@bind var<storage> faces: array<vec4u>;
@bind var<storage, read_write> clusters: array<Cluster>;

fn meshQuad(at: u32) -> vec4u { return faces[at]; }

fn main(face: u32) {
  var mesh = 0u;
  for (var left = params.meshCount; left > 1u; left -= left / 2u) {
    mesh += select(0u, left / 2u, firstFaces[mesh + left / 2u] <= face);
  }
  let m = readFace(Mesh(), face).corners;
  clusters[face] = clusterOf(min(m[0], min(m[1], m[2])), max(m[0], max(m[1], m[2])), IS_FACE | face, mesh);
}
