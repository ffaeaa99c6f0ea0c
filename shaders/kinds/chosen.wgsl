// Reads and writes the kind that a kernel was compiled for, in its spans `volumes` and `output`.
#include "all.wgsl"
#option Kind: word
#option Shape: word
#option WORDS: number

fn readVolume(index: u32) -> Packed$Kind {
  let at = volumesAt(index);
  return Packed$Kind(
#for word in 0..$WORDS
    volumes[at + $word],
#end
  );
}

fn writeVolume(index: u32, words: Packed$Kind) {
  let at = outputAt(index);
#for word in 0..$WORDS
  output[at + $word] = words[$word];
#end
}

fn writeInvalidVolume(index: u32) {
  for (var word = 0u; word < $WORDS; word++) { output[outputAt(index) + word] = NAN_BITS; }
}
