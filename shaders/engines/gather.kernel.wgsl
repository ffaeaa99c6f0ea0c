// Packs the visible instances' share of a per-instance buffer together, a word at a time.
#include "../gpu/each-thread.wgsl"

struct Params { words: u32 }
@span var<storage> visible: array<u32>;
@span var<storage> visibleCount: array<u32>;
@bind var<storage> source: array<u32>;
@bind var<storage, read_write> packed: array<u32>;

fn main(thread: u32) {
  let total = visibleCount[visibleCountAt(0)] * params.words;
  for (var word = thread; word < total; word += params.threads) {
    let slot = word / params.words;
    packed[word] = source[visible[visibleAt(slot)] * params.words + (word - slot * params.words)];
  }
}
