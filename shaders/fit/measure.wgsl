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
  var box = UNTOUCHED;
  for (var element = run.start; element < run.end; element += run.step) {
    let vertex = readVertex(element, run.baseVertex);
    let p = toLocal(vertex.position, origin, scale);
    if vertex.usable { box = stretched(box, select(p * axes, vec3f(dot(p, p)), $SPHERE)); }
  }
  mergeSlabs(mesh, MEASURED, box);
}
