// Turns a run of words of marks into ascending ids, at the place that the scan gave it.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "../gpu/report.wgsl"
#include "words.wgsl"

@param viewStride: u32;
@bind var<storage, read_write> visible: array<u32>;
// The number of objects, then the number visible in each view.
@bind var<storage, read_write> counts: array<u32>;

fn main(thread: u32) {
  let runsPerView = (params.wordsPerView + $WORD_RUN - 1u) / $WORD_RUN;
  let view = thread / runsPerView;
  let viewStart = view * params.wordsPerView;
  var word = (thread % runsPerView) * $WORD_RUN;
  if word == 0u { counts[view + 1u] = visibleBeforeView(view + 1u) - visibleBeforeView(view); }
  if thread == 0u {
    counts[0] = itemCount();
    if $REPORTS { reportWritten(visibleBeforeView(params.threads / runsPerView)); }
  }
  let shift = view * params.viewStride - visibleBeforeView(view);
  var place = shift + sumBefore(viewStart + word);
  let end = shift + sumBefore(viewStart + min(word + $WORD_RUN, params.wordsPerView));
  var bits = marks[viewStart + word];
  // One flat loop keeps neighbouring threads in step, however their bits fall.
  while place < end {
    if bits == 0u {
      word++;
      bits = marks[viewStart + word];
    }
    if bits != 0u {
      visible[place] = 32u * word + firstTrailingBit(bits);
      place++;
      bits &= bits - 1u;
    }
  }
}
