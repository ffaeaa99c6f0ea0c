// Clip planes, the exact test and classes, for the few objects of one word that the six planes kept.
#include "../gpu/each-thread.wgsl"
#include "../gpu/read-volume.wgsl"
#include "../lib/frustum.wgsl"

@param wordsPerView: u32;
@param viewStride: u32;
@bind var<storage> frusta: array<Frustum>;
@bind var<storage, read_write> marks: array<u32>;
@bind var<storage, read_write> sums: array<u32>;
// Cleared to OUTSIDE beforehand.
@bind var<storage, read_write> classes: array<u32>;

fn main(word: u32) {
  let view = word / params.wordsPerView;
  var bits = marks[word];
  for (var left = bits; left != 0u; left &= left - 1u) {
    let place = firstTrailingBit(left);
    let object = (word % params.wordsPerView) * 32u + place;
    let volume = load$Kind(readVolume(object));
    var verdict = INTERSECTING;
    if $EXACT || $CLASSIFY { verdict = classify$Shape(volume, view); }
    if $CLASSIFY { classes[view * params.viewStride + object] = verdict; }
    if !$EXACT { verdict = u32(passesPlanes$Shape(volume, view)); }
    bits ^= u32(verdict == OUTSIDE) << place;
  }
  marks[word] = bits;
  sums[word] = countOneBits(bits);
}
