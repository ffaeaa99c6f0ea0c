// Copies what an output holds beyond its front, for a read that may need it.
#include "each-thread.wgsl"
#include "share.wgsl"

struct Params { itemWords: u32, frontWords: u32, mostWords: u32 }
@span var<storage> count: array<u32>;
// It starts after the front.
@span var<storage> output: array<u32>;
@bind var<storage, read_write> tail: array<u32>;

fn main(thread: u32) {
  let used = max(count[countAt(0)] * params.itemWords, params.frontWords);
  let share = shareOf(thread, params.threads, 0, min(used - params.frontWords, params.mostWords));
  for (var word = share.first; word < share.end; word += share.step) { tail[word] = output[outputAt(word)]; }
}
