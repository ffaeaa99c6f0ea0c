// Measures the candidate on a run of vertices: its bounds along its axes, or its squared radius.
#include "../gpu/each-thread.wgsl"
#include "meshes.wgsl"
#include "vertices.wgsl"
#include "slabs.wgsl"
#include "state.wgsl"

fn main(runIndex: u32) {
  let mesh = meshOfRun(runIndex);
  if fits[mesh].done != 0u { return; }
  let run = runOf(mesh, runIndex);
  let origin = fits[mesh].candidate.centre;
  let scale = fits[mesh].scale;
  let axes = fits[mesh].candidate.axes;
  let first = firstUsable(run);
  if !first.usable { return; }
  var box = UNTOUCHED;
  for (var element = run.start; element < run.end; element += $UNROLL * run.step) {
#repeat k $UNROLL
    let p$k = toLocal(vertexOr(first.position, run, element + $k * run.step).position, origin, scale);
    box = stretched(box, select(p$k * axes, vec3f(dot(p$k, p$k)), $SPHERE));
#end
  }
  mergeSlabs(mesh, MEASURED, box);
}
