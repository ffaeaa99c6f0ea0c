// The culler keeps a bit for each object and view, in words of 32, view after view. `sums` holds the number of
// bits in each word, and once scanned the number before it.

fn wordsFor(objects: u32) -> u32 { return max((objects + 31u) / 32u, 1u); }

// The bits of a word that stand for the objects from start to end, which lie in that word.
fn bitsOf(start: u32, end: u32) -> u32 { return (0xffffffffu >> (32u - (end - start))) << (start % 32u); }

// Unmarks those of the objects from start to end, which lie in one word, that the kernel's `keepsMark` rejects.
fn recheckMarks(view: u32, start: u32, end: u32) {
  let word = view * wordsFor(objectCount()) + start / 32u;
  // The thread takes its own marks out of the word, and puts back those that it keeps.
  let marked = atomicAnd(&marks[word], ~bitsOf(start, end)) & bitsOf(start, end);
  var kept = 0u;
  for (var left = marked; left != 0u; left &= left - 1u) {
    let place = firstTrailingBit(left);
    kept |= u32(keepsMark((start & ~31u) + place, view)) << place;
  }
  if kept != 0u { atomicOr(&marks[word], kept); }
  if kept != marked { atomicSub(&sums[word], countOneBits(marked ^ kept)); }
}
