// Turns each word of marks into ascending ids, at the place that the scan gave it.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "../gpu/report.wgsl"
#include "words.wgsl"

@param viewStride: u32;
@bind var<storage, read_write> visible: array<u32>;
// The number of objects, then the number visible in each view.
@bind var<storage, read_write> counts: array<u32>;

fn main(word: u32) {
  let view = word / params.wordsPerView;
  let first = (word % params.wordsPerView) * 32u;
  if first == 0u { counts[view + 1u] = visibleBeforeView(view + 1u) - visibleBeforeView(view); }
  if word == 0u {
    counts[0] = itemCount();
    if $REPORTS { reportWritten(sumBefore(params.threads)); }
  }
  var bits = marks[word];
  if bits == 0u { return; }
  var place = view * params.viewStride + sumBefore(word) - visibleBeforeView(view);
  for (; bits != 0u; bits &= bits - 1u) {
    visible[place] = first + firstTrailingBit(bits);
    place++;
  }
}
