// Replaces each probe's winning bid with the element that earned it, by going over that one run again.
#include "../gpu/each-thread.wgsl"
#include "meshes.wgsl"
#include "vertices.wgsl"
#include "probes.wgsl"

fn winnerOf(mesh: u32, probe: u32, lens: Lens) -> u32 {
  let own = atomicLoad(&probes[mesh * PROBES + probe]) & ((2u << firstLeadingBit(runsOf(mesh))) - 1u);
  let run = runOf(mesh, meshes[mesh].firstRun + own);
  let slopes = tilts();
  let way = select(1f, -1f, (probe & 16u) != 0u);
  let tilted = way * vec3f(1, slopes[probe % 4u], slopes[(probe / 4u) % 4u]);
  // A box's score is linear, so its lens is applied to the direction and not to each vertex.
  let direction = lens.axes * tilted;
  var highest = -LARGEST_FLOAT;
  var winner = meshes[mesh].first;
  for (var element = run.start; element < run.end; element += $UNROLL * run.step) {
#repeat k $UNROLL
    {
      let vertex = vertexOr(lens.origin, run, element + $k * run.step);
      let local = toLocal(vertex.position, lens.origin, lens.scale);
      let score = select(dot(direction, local), dot(vec4f(tilted, 1), seenThrough(lens, vertex.position)), $SPHERE);
      let better = vertex.usable & (score > highest);
      highest = select(highest, score, better);
      winner = select(winner, element + $k * run.step, better);
    }
#end
  }
  return winner;
}

// A thread takes PICK_RUN probes, all of one fan.
fn main(thread: u32) {
  let mesh = thread / (PROBES / $PICK_RUN);
  if fits[mesh].done != 0u || isTiny(mesh) { return; }
  let first = (thread * $PICK_RUN) % PROBES;
  let lens = lensOf(mesh, first / 32u);
  for (var probe = first; probe < first + $PICK_RUN; probe++) {
    atomicStore(&probes[mesh * PROBES + probe], winnerOf(mesh, probe, lens));
  }
}
