// Scores one run of vertices for one fan of probes. Each probe keeps its highest score with the run's
// number in the low bits, so the hot loop tracks no indices and the merge is one atomic maximum.
#include "../gpu/each-thread.wgsl"
#include "extremes.wgsl"
#include "meshes.wgsl"
#include "vertices.wgsl"
#include "probes.wgsl"

fn offer(first: u32, scores: vec4f, run: u32, runBits: u32) {
  let levels = vec4u(saturate((scores + 3) / (6 + params.bend)) * f32(0xffffffu)) << vec4u(8);
  let bids = ((levels >> vec4u(runBits)) << vec4u(runBits)) | vec4u(run);
#repeat k 4
  if atomicLoad(&probes[first + $k]) < bids[$k] { atomicMax(&probes[first + $k], bids[$k]); }
#end
}

fn main(thread: u32) {
  let runs = params.threads / 3u;
  let runIndex = thread % runs;
  let axis = thread / runs;
  let mesh = meshOfRun(runIndex);
  if fits[mesh].done != 0u || isTiny(mesh) { return; }
  let run = runOf(mesh, runIndex);
  let lens = lensOf(mesh, axis);
#repeat row 4
  var ahead$row = vec4f(-3);
  var behind$row = vec4f(-3);
#end
  let standIn = firstUsable(run);
  if !standIn.usable { return; }
  for (var element = run.start; element < run.end; element += $UNROLL * run.step) {
#repeat k $UNROLL
    {
      let q = seenThrough(lens, vertexOr(standIn.position, run, element + $k * run.step).position);
      let across = q.x + tilts() * q.y;
#repeat row 4
      let along$row = across + params.tilt$row * q.z;
      ahead$row = greater4(ahead$row, select(along$row, q.w + along$row, $SPHERE));
      behind$row = greater4(behind$row, q.w - along$row);
#end
    }
#end
  }
  let first = mesh * PROBES + axis * 32u;
  let own = runIndex - meshes[mesh].firstRun;
  let runBits = firstLeadingBit(runsOf(mesh)) + 1u;
#repeat row 4
  offer(first + 4u * $row, ahead$row, own, runBits);
  offer(first + 16u + 4u * $row, behind$row, own, runBits);
#end
}
