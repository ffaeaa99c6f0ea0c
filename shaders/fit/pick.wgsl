// Replaces each probe's winning bid with the element that earned it, by going over that one run again.
#include "../gpu/each-thread.wgsl"
#include "meshes.wgsl"
#include "vertices.wgsl"
#include "probes.wgsl"

fn main(thread: u32) {
  let mesh = thread / PROBES;
  if fits[mesh].done != 0u || isTiny(mesh) { return; }
  let probe = thread % PROBES;
  let own = atomicLoad(&probes[thread]) & ((2u << firstLeadingBit(runsOf(mesh))) - 1u);
  let run = runOf(mesh, meshes[mesh].firstRun + own);
  let lens = lensOf(mesh, probe / 32u);
  let slopes = tilts();
  let way = select(1f, -1f, (probe & 16u) != 0u);
  let direction = vec4f(way * vec3f(1, slopes[probe % 4u], slopes[(probe / 4u) % 4u]), 1);
  var highest = -LARGEST_FLOAT;
  var winner = meshes[mesh].first;
  for (var element = run.start; element < run.end; element += run.step) {
    let vertex = readVertex(element, run.baseVertex);
    let score = dot(direction, seenThrough(lens, vertex.position));
    if vertex.usable & (score > highest) {
      highest = score;
      winner = element;
    }
  }
  atomicStore(&probes[thread], winner);
}
