// Marks those of 32 pairs of one list that the other lacks. `sums` holds the marks, and from `firstSum` on their counts.
#include "../gpu/each-thread.wgsl"
#include "state.wgsl"

struct Params { firstSum: u32 }
@count var<uniform> wordCount: u32;
@bind var<storage> state: TrackerState;
@bind var<storage> sorted: array<vec2u>;
@bind var<storage> known: array<vec2u>;
@bind var<storage, read_write> sums: array<u32>;

fn pairAt(isNew: bool, at: u32) -> vec2u {
  if isNew { return sorted[at]; }
  return known[at];
}

fn isBefore(a: vec2u, b: vec2u) -> bool { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }

// The first place from `start` on that is not before a pair. It is usually at or near `start`, so the steps begin small.
fn placeOf(pair: vec2u, isNew: bool, start: u32, length: u32) -> u32 {
  var place = start;
  var step = 1u;
  var grows = true;
  while step > 0u {
    let passes = place + step <= length && isBefore(pairAt(isNew, place + step - 1u), pair);
    place += select(0u, step, passes);
    grows &= passes;
    step = select(step / 2u, step * 2u, grows);
  }
  return place;
}

fn main(word: u32) {
  if word >= wordCount() { return; }
  let isNew = word < wordsOf(state.now);
  let first = 32u * select(word - wordsOf(state.now), word, isNew);
  let end = min(first + 32u, select(state.before, state.now, isNew));
  let otherLength = select(state.now, state.before, isNew);
  var place = 0u;
  var marks = 0u;
  for (var at = first; at < end; at++) {
    let pair = pairAt(isNew, at);
    place = placeOf(pair, !isNew, place, otherLength);
    let isInBoth = place < otherLength && all(pairAt(!isNew, place) == pair);
    marks |= u32(!isInBoth) << (at % 32u);
    place += u32(isInBoth);
  }
  sums[word] = marks;
  sums[params.firstSum + word] = countOneBits(marks);
}
