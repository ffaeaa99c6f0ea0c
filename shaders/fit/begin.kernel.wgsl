// Sets up each mesh's fit. The first candidate is the covariance box, or the sphere about the AABB's
// centre; the box to beat is the AABB.
#include "../gpu/each-thread.wgsl"
#include "../lib/eigen.wgsl"
#include "candidates.wgsl"
#include "moments.wgsl"
#include "slabs.wgsl"

struct Params { partialStep: u32 }
@bind var<storage> meshes: array<Mesh>;
@bind var<storage> slabs: array<u32>;
@bind var<storage> partials: array<Partial>;
@bind var<storage, read_write> fits: array<Fit>;

fn main(mesh: u32) {
  var fit = Fit();
  fit.done = u32(!hasVertices(mesh));
  if fit.done == 0u {
    let box = readSlabs(mesh, 0);
    // Where the mesh has no extent, its coordinate is kept to the bit.
    let middle = orderKeys(settled(0.5 * box.lo) + settled(0.5 * box.hi));
    fit.origin = fromOrderKeys(clamp(middle, orderKeys(box.lo), orderKeys(box.hi)));
    fit.scale = unitScale(max(largestOf(max(box.hi - fit.origin, fit.origin - box.lo)), TINY_LENGTH));
    fit.best = Candidate(WORLD_AXES, toLocal(box.lo, fit.origin, fit.scale), toLocal(box.hi, fit.origin, fit.scale), fit.origin);
    fit.candidate = fit.best;
#if !$SPHERE
    let moments = momentsOf(mesh, params.partialStep);
    if !momentsMayOverflow(box) {
      fit.candidate.axes = eigenSymmetric(moments.diagonal, moments.offDiagonal).vectors;
    }
#end
  }
  fits[mesh] = fit;
}
