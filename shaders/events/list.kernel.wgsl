// Copies the marked pairs of one word to the events. The first thread also writes how many there are.
#include "../gpu/each-thread.wgsl"
#include "../gpu/gpu-count.wgsl"
#include "../gpu/report.wgsl"
#include "../sort/prefix.wgsl"
#include "state.wgsl"

struct Params { levels: vec4u, dispatchSize: u32 }
@count var<uniform> wordCount: u32;
@bind var<uniform> state: TrackerState;
@bind var<storage> sorted: array<vec2u>;
@bind var<storage> known: array<vec2u>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> began: array<vec2u>;
@bind var<storage, read_write> ended: array<vec2u>;
@bind var<storage, read_write> events: Events;
@bind var<storage, read_write> report: Report;

fn main(word: u32) {
  let newWords = wordsOf(state.now);
  if word == 0u {
    var counts = vec2u(0);
    if wordCount() > 0u && atomicLoad(&report.flags) == 0u {
      counts.x = sumBefore(params.levels, newWords);
      counts.y = sumBefore(params.levels, wordCount()) - counts.x;
      reportWritten(counts.x + counts.y);
    }
    events = Events(counts.x, dispatchArgsFor(counts.x, params.dispatchSize), counts.y, dispatchArgsFor(counts.y, params.dispatchSize));
  }
  if word >= wordCount() || sums[word] == 0u { return; }
  let isNew = word < newWords;
  var place = sumBefore(params.levels, word) - select(sumBefore(params.levels, newWords), 0u, isNew);
  for (var left = sums[word]; left != 0u; left &= left - 1u) {
    if isNew { began[place] = sorted[32u * word + firstTrailingBit(left)]; }
    else { ended[place] = known[32u * (word - newWords) + firstTrailingBit(left)]; }
    place++;
  }
}
