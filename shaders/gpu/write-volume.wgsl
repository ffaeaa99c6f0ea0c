#include "../kinds/store.wgsl"

@span var<storage, read_write> output;

fn writeVolume(index: u32, words: Packed$Kind) {
  let at = outputAt(index);
#repeat word $WORDS
  output[at + $word] = words[$word];
#end
}

fn writeInvalidVolume(index: u32) {
  for (var word = 0u; word < $WORDS; word++) { output[outputAt(index) + word] = NAN_BITS; }
}
