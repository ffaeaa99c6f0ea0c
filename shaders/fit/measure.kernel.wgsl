// Measures the candidate on a run of vertices: its bounds along its axes, or its squared radius.
#include "candidates.wgsl"
#include "each-run.wgsl"
#include "slabs.wgsl"
#include "vertices.wgsl"

struct Params { meshCount: u32 }
@bind var<storage> meshes: array<Mesh>;
@bind var<uniform> format: VertexFormat;
@byteSpan var<storage> positions: array<u32>;
@byteSpan var<storage> indices: array<u32>;
@bind var<storage> fits: array<Fit>;
@bind var<storage, read_write> maxima: array<atomic<u32>>;

fn main(runIndex: u32) {
  let mesh = meshOfRun(runIndex, params.meshCount);
  startRaising(slabsAt(mesh, MEASURED), runIndex - meshes[mesh].firstRun);
  if fits[mesh].done != 0u { return; }
  let run = runOf(mesh, runIndex);
  let origin = fits[mesh].candidate.centre;
  let scale = fits[mesh].scale;
  let axes = fits[mesh].candidate.axes;
  let first = firstUsable(run);
  if !first.usable { return; }
  var box = UNTOUCHED;
  for (var element = run.start; element < run.end; element += $UNROLL * run.step) {
#for k in 0..$UNROLL
    let p$k = toLocal(vertexOr(first.position, run, element + $k * run.step).position, origin, scale);
#if $SPHERE
    box = stretched(box, vec3f(dot(p$k, p$k)));
#else
    box = stretched(box, p$k * axes);
#end
#end
  }
  raiseSlabs(0, boundsOfAabb(box));
}
