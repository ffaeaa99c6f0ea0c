// Sets up each mesh's fit. The first candidate is the covariance box, or the sphere about the AABB's
// centre; the box to beat is the AABB.
#include "../gpu/each-thread.wgsl"
#include "../lib/eigen.wgsl"
#include "meshes.wgsl"
#include "slabs.wgsl"
#include "partial.wgsl"
#include "state.wgsl"

fn main(mesh: u32) {
  var fit = Fit();
  fit.done = u32(!hasVertices(mesh));
  if fit.done == 0u {
    let box = readSlabs(mesh, 0);
    // Where the mesh has no extent, its coordinate is kept to the bit.
    let middle = orderKeys(0.5 * box.lo + 0.5 * box.hi);
    fit.origin = fromOrderKeys(clamp(middle, orderKeys(box.lo), orderKeys(box.hi)));
    fit.scale = unitScale(max(largestOf(max(box.hi - fit.origin, fit.origin - box.lo)), TINY_LENGTH));
    fit.best = Trial(WORLD_AXES, toLocal(box.lo, fit.origin, fit.scale), toLocal(box.hi, fit.origin, fit.scale), fit.origin);
    fit.candidate = fit.best;
#if !$SPHERE
    let moments = momentsOf(mesh);
    if !momentsMayOverflow(box) {
      fit.candidate.axes = eigenSymmetric(moments.diagonal, moments.offDiagonal).vectors;
    }
#end
  }
  fits[mesh] = fit;
}
