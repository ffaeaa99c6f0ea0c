// Flags a part whose mesh was refitted or removed after its tree was built.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "part.wgsl"

struct Params { bucketRoom: u32 }
@bind var<storage> nodes: TreeNodes;
@bind var<storage> copies: array<vec4u>;
@bind var<storage> meshes: array<vec4u>;
@bind var<storage, read_write> report: Report;

fn meshQuad(at: u32) -> vec4u { return meshes[at]; }

fn main(part: u32) {
  if part >= nodes.header.objectCount { return; }
  let kept = copies[quadOfPart(part, params.bucketRoom) + 4u];
  if kept.x != $FREE_SLOTu && readMesh(0, kept.x).serial != kept.y { reportFlag(STATUS_STATIC_MISSING); }
}
