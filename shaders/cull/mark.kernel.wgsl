// Tests a run of objects against the first six planes of each view, and marks those that are kept. Views are the
// outer loop so that their planes stay in registers. The loops are shaped as docs/architecture.md explains.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/chosen.wgsl"
#include "marks.wgsl"
#option CULL_RUN: number
#option UNROLL: number

struct Params { views: u32 }
@count var<uniform> objectCount: u32;
@span var<storage> volumes: array<u32>;
@bind var<storage> frusta: array<Frustum>;
@bind var<storage, read_write> marks: array<atomic<u32>>;
@bind var<storage, read_write> sums: array<atomic<u32>>;
@bind var<storage, read_write> report: Report;

struct Planes { p0: vec4f, p1: vec4f, p2: vec4f, p3: vec4f, p4: vec4f, p5: vec4f }
struct Tested { unblocked: u32, solid: u32 }

// Tests the objects from start to end, which lie in one word. Bits past the end mean nothing.
fn testWord(planes: Planes, start: u32, end: u32) -> Tested {
  var tested = Tested();
  var object = start;
  loop {
#for k in 0..$UNROLL
    {
      let words = readVolume(min(object + $k, end - 1u));
      let volume = load$Kind(words);
      var behind = false;
#for p in 0..6
      behind |= behind$Shape(volume, planes.p$p);
#end
      let bit = (1u << $k) << (object % 32u);
      tested.unblocked |= select(bit, 0u, behind);
      tested.solid |= select(0u, bit, isSolid$Kind(words));
    }
#end
    object += $UNROLL;
    continuing { break if object >= end; }
  }
  return tested;
}

// Returns a bit for each word of the run in which some volume is not solid.
fn markRun(view: u32, first: u32, end: u32) -> u32 {
  let planes = Planes(
#for p in 0..6
    frusta[view].planes[$p],
#end
  );
  let firstWord = view * wordsFor(objectCount());
  var suspects = 0u;
  var start = first;
  loop {
    let stop = min(start + 32u, end);
    let tested = testWord(planes, start, stop);
    let bits = tested.unblocked & tested.solid & bitsOf(start, stop);
    if bits != 0u {
      atomicOr(&marks[firstWord + start / 32u], bits);
      atomicAdd(&sums[firstWord + start / 32u], countOneBits(bits));
    }
    suspects |= u32((bitsOf(start, stop) & ~tested.solid) != 0u) << ((start - first) / 32u);
    start = stop;
    continuing { break if start == end; }
  }
  return suspects;
}

fn main(run: u32) {
  let first = run * $CULL_RUN;
  let end = min(first + $CULL_RUN, objectCount());
  if first >= end { return; }
  var suspects = 0u;
  var view = 0u;
  loop {
    suspects = markRun(view, first, end);
    view++;
    continuing { break if view == params.views; }
  }
  for (; suspects != 0u; suspects &= suspects - 1u) {
    let start = first + 32u * firstTrailingBit(suspects);
    for (var object = start; object < min(start + 32u, end); object++) {
      if state$Kind(readVolume(object)) == VOLUME_INVALID { reportInvalid(object); }
    }
  }
}
