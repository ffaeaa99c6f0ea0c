// Tests a run of objects against each view. Sets a bit for each one that is kept, and counts the bits
// of each word for the scan. Views are the outer loop so that their planes stay in registers.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "../gpu/report.wgsl"
#include "../gpu/read-volume.wgsl"
#include "../lib/frustum.wgsl"

@param views: u32;
@param wordsPerView: u32;
@param viewStride: u32;
@bind var<storage> frusta: array<Frustum>;
@bind var<storage, read_write> marks: array<atomic<u32>>;
@bind var<storage, read_write> sums: array<atomic<u32>>;
#if $CLASSIFY
@bind var<storage, read_write> classes: array<u32>;
#end

fn markRun(view: u32, first: u32, end: u32) -> u32 {
#repeat p 6
  let plane$p = frusta[view].planes[$p];
#end
  let clipped = frusta[view].planeCount > 6u;
  var bits = 0u;
  var invalid = 0u;
  for (var object = first; object < end; object++) {
    let words = readVolume(object);
    let state = state$Kind(words);
    let volume = load$Kind(words);
    let bit = 1u << (object % 32u);
    var kept = state == VOLUME_SOLID;
#repeat p 6
    kept &= !behind$Shape(volume, plane$p);
#end
    if kept & clipped { kept = passesPlanes$Shape(volume, view); }
#if $REFINE
    var verdict = OUTSIDE;
    if kept { verdict = classify$Shape(volume, view); }
    if $EXACT { kept = verdict != OUTSIDE; }
#end
#if $CLASSIFY
    classes[view * params.viewStride + object] = verdict;
#end
    bits |= select(0u, bit, kept);
    invalid |= select(0u, bit, state == VOLUME_INVALID);
  }
  for (; view == 0u && invalid != 0u; invalid &= invalid - 1u) {
    reportInvalid((first & ~31u) + firstTrailingBit(invalid));
  }
  return bits;
}

fn main(run: u32) {
  let first = run * $CULL_RUN;
  let end = min(first + $CULL_RUN, itemCount());
  for (var view = 0u; view < params.views; view++) {
    let bits = markRun(view, first, end);
    if bits != 0u {
      let word = view * params.wordsPerView + first / 32u;
      atomicOr(&marks[word], bits);
      atomicAdd(&sums[word], countOneBits(bits));
    }
  }
}
