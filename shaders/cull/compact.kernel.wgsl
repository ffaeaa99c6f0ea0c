// Turns the marks of a run of objects in one view into ascending ids, at the place that the scan gave them.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../sort/prefix.wgsl"
#include "counts.wgsl"
#include "marks.wgsl"
#option CULL_RUN: number

// A later stage may report in this one's stead.
struct Params { levels: vec4u, views: u32, viewStride: u32, reports: Flag }
@count var<uniform> objectCount: u32;
@bind var<storage> marks: array<u32>;
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> visible: array<u32>;
@bind var<storage, read_write> counts: Counts;
@bind var<storage, read_write> report: Report;

// The number of marks before an object's, in this view and the earlier ones.
fn marksBefore(view: u32, object: u32) -> u32 {
  let word = view * wordsFor(objectCount()) + object / 32u;
  // After the last object there may be no word, and then no bit is taken of the one before.
  let inWord = marks[min(word, arrayLength(&marks) - 1u)] & ((1u << (object % 32u)) - 1u);
  return sumBefore(params.levels, word) + countOneBits(inWord);
}

fn writeCounts(view: u32, before: u32) {
  let through = marksBefore(view + 1u, 0);
  counts.views[view].before = before;
  counts.views[view].visible = through - before;
  if view + 1u < params.views { return; }
  counts.total = through;
  counts.objects = objectCount();
  if params.reports != 0u { reportWritten(through); }
}

fn main(thread: u32) {
  let runs = max((objectCount() + $CULL_RUN - 1u) / $CULL_RUN, 1u);
  if thread >= runs * params.views { return; }
  let view = thread / runs;
  let start = (thread % runs) * $CULL_RUN;
  let end = min(start + $CULL_RUN, objectCount());
  let firstWord = view * wordsFor(objectCount());
  var word = start / 32u;
  var bits = marks[firstWord + word] & (0xffffffffu << (start % 32u));
  let before = marksBefore(view, 0);
  if start == 0u { writeCounts(view, before); }
  let shift = view * params.viewStride - before;
  let lastPlace = shift + marksBefore(view, end);
  // One flat loop keeps neighbouring threads in step, however their bits fall.
  for (var place = shift + marksBefore(view, start); place < lastPlace;) {
    if bits == 0u {
      word++;
      bits = marks[firstWord + word];
    }
    if bits != 0u {
      visible[place] = 32u * word + firstTrailingBit(bits);
      place++;
      bits &= bits - 1u;
    }
  }
}
