// Copies the data of a few marked instances to their places in the job's vertex buffers, which keeps their order. A job's
// first thread also writes the arguments of its draw calls.
#include "../gpu/each-thread.wgsl"
#include "../sort/prefix.wgsl"
#include "jobs.wgsl"
#option RUN: number

struct Params { levels: vec4u, jobCount: u32 }
@bind var<storage> jobs: array<Job>;
@bind var<storage> activeJobs: array<u32>;
@bind var<storage> lists: array<vec4u>;
@bind var<storage> sources: array<u32>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> output: array<u32>;

fn writeCalls(index: u32) {
  let firstWord = jobs[index].firstWord;
  let count = sumBefore(params.levels, firstWord + (jobs[index].count + 31u) / 32u) - sumBefore(params.levels, firstWord);
  for (var at = jobs[index].calls; at < jobs[index].callsEnd; at++) {
    let row = lists[at];
    let call = JobCall(row.x, row.y, row.z, row.w);
    output[call.output] = call.vertexCount;
    output[call.output + 1u] = count;
    output[call.output + 2u] = call.firstVertex;
    output[call.output + 3u] = call.baseVertex;
    output[call.output + 4u] = 0u;
  }
}

fn main(thread: u32) {
  let word = thread * $RUN / 32u;
  let index = jobOfWord(word, params.jobCount);
  if !isActive(index) { return; }
  let firstWord = jobs[index].firstWord;
  if thread * $RUN == 32u * firstWord { writeCalls(index); }
  let firstBit = thread * $RUN % 32u;
  let marks = sums[word] & ((0xffffffffu >> (32u - $RUN)) << firstBit);
  if marks == 0u { return; }

  let firstId = jobs[index].firstId + 32u * (word - firstWord);
  let firstSlot = sumBefore(params.levels, word) - sumBefore(params.levels, firstWord) + countOneBits(sums[word] & ((1u << firstBit) - 1u));
  for (var at = jobs[index].columns; at < jobs[index].calls; at++) {
    let row = lists[at];
    let column = JobColumn(row.x, row.y, row.z, row.w);
    var to = column.output + firstSlot * column.stride;
    for (var left = marks; left != 0u; left &= left - 1u) {
      let id = firstId + firstTrailingBit(left);
      for (var k = 0u; k < column.words; k++) { output[to + k] = sources[column.source + id * column.words + k]; }
      if column.stride > column.words { output[to + column.words] = id; }
      to += column.stride;
    }
  }
}
