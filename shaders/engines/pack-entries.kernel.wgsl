// Gathers the row of vertex inputs for one marked entry. A run's rows keep their order, and start where its first entry's
// would be if all were marked. The thread of that entry also writes the arguments of the run's draw call.
#include "../gpu/each-thread.wgsl"
#include "../sort/prefix.wgsl"
#include "batches.wgsl"

struct Params { levels: vec4u }
@bind var<storage> batches: array<Batch>;
@bind var<storage> runs: array<Run>;
@bind var<storage> entries: array<u32>;
@bind var<storage> objects: array<u32>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> output: array<u32>;

fn markedBefore(index: u32) -> u32 {
  return sumBefore(params.levels, index / 32u) + countOneBits(sums[index / 32u] & ((1u << (index % 32u)) - 1u));
}

fn main(index: u32) {
  let entry = entryAt(index);
  if entry.run == NOTHING { return; }
  let firstEntry = runs[entry.run].firstEntry;
  let beforeRun = markedBefore(firstEntry);
  if index == firstEntry {
    let run = runs[entry.run];
    let call = entry.run * CALL_WORDS;
    output[call] = run.vertexCount;
    output[call + 1u] = markedBefore(firstEntry + run.entryCount) - beforeRun;
    output[call + 2u] = run.firstVertex;
    output[call + 3u] = run.fourthArgument;
    output[call + 4u] = run.fifthArgument;
  }
  if ((sums[index / 32u] >> (index % 32u)) & 1u) == 0u { return; }

  let batch = batches[runs[entry.run].batch];
  let parts = vec3u(batch.objectWords, batch.materialWords, batch.ownWords);
  let to = batch.output + (firstEntry - batch.firstEntry + markedBefore(index) - beforeRun) * batch.stride;
  // A row that is read from storage ends with its own start. In any other, that word is spare, or is overwritten now.
  output[to + batch.stride - 1u] = to;
  for (var k = 0u; k < parts.x; k++) { output[to + k] = objects[entry.object * OBJECT_WORDS + k]; }
  for (var k = 0u; k < parts.y; k++) { output[to + parts.x + k] = entries[entry.material + k]; }
  for (var k = 0u; k < parts.z; k++) { output[to + parts.x + parts.y + k] = entries[entry.own + k]; }
}
