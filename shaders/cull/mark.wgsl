// Tests a run of objects against the first six planes of each view. Sets a bit for each one that is kept,
// and counts the bits of each word for the scan. Views are the outer loop so that their planes stay in
// registers.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "../gpu/report.wgsl"
#include "../gpu/read-volume.wgsl"
#include "../lib/frustum.wgsl"

@param views: u32;
@param wordsPerView: u32;
@bind var<storage> frusta: array<Frustum>;
@bind var<storage, read_write> marks: array<atomic<u32>>;
@bind var<storage, read_write> sums: array<atomic<u32>>;

// Returns a bit for each word of the run in which some volume is not solid.
fn markRun(view: u32, first: u32, end: u32) -> u32 {
#repeat p 6
  let plane$p = frusta[view].planes[$p];
#end
  var suspects = 0u;
  var start = first;
  loop {
    let stop = min(start + 32u, end);
    var unblocked = 0u;
    var solid = 0u;
    var object = start;
    loop {
#repeat k $UNROLL
      {
        let words = readVolume(min(object + $k, stop - 1u));
        let volume = load$Kind(words);
        var behind = false;
#repeat p 6
        behind |= behind$Shape(volume, plane$p);
#end
        let bit = (1u << $k) << (object % 32u);
        unblocked |= select(bit, 0u, behind);
        solid |= select(0u, bit, isSolid$Kind(words));
      }
#end
      object += $UNROLL;
      continuing { break if object >= stop; }
    }
    let present = (0xffffffffu >> (32u - (stop - start))) << (start % 32u);
    let bits = unblocked & solid & present;
    if bits != 0u {
      atomicOr(&marks[view * params.wordsPerView + start / 32u], bits);
      atomicAdd(&sums[view * params.wordsPerView + start / 32u], countOneBits(bits));
    }
    suspects |= u32((present & ~solid) != 0u) << ((start - first) / 32u);
    start = stop;
    continuing { break if start == end; }
  }
  return suspects;
}

fn main(run: u32) {
  let first = run * $CULL_RUN;
  let end = min(first + $CULL_RUN, itemCount());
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
