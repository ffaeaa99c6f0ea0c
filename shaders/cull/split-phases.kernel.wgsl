// Shares one word of marks between a frame's two phases. The early one takes what showed last time, and the late one what
// shows now and was not taken. So the history only orders the work, and can be wrong without harm.
#include "../gpu/each-thread.wgsl"
#include "marks.wgsl"

// The history has `viewWords` for each view, whatever the count.
struct Params { late: Flag, views: u32, viewWords: u32 }
@count var<uniform> objectCount: u32;
@bind var<storage, read_write> marks: array<u32>;
@bind var<storage, read_write> sums: array<u32>;
@bind var<storage, read_write> showedLast: array<u32>;
@bind var<storage, read_write> takenEarly: array<u32>;

fn main(word: u32) {
  let words = wordsFor(objectCount());
  if word >= words * params.views { return; }
  let at = word / words * params.viewWords + word % words;
  var taken = marks[word] & showedLast[at];
  if params.late != 0u {
    showedLast[at] = marks[word];
    taken = marks[word] & ~takenEarly[at];
  }
  takenEarly[at] = select(taken, 0u, params.late != 0u);
  marks[word] = taken;
  sums[word] = countOneBits(taken);
}
