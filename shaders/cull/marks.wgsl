// The culler keeps a bit for each object and view, in words of 32, view after view. `sums` holds the number of
// bits in each word, and once scanned the number before it.

fn wordsFor(objects: u32) -> u32 { return max((objects + 31u) / 32u, 1u); }

// The bits of a word that stand for the objects from start to end, which lie in that word.
fn bitsOf(start: u32, end: u32) -> u32 { return (0xffffffffu >> (32u - (end - start))) << (start % 32u); }
