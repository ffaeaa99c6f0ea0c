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

struct Sighting { unblocked: u32, solid: u32 }

// The six planes on up to a word of objects. The bits just past `end` mean nothing.
fn sight(view: u32, first: u32, end: u32) -> Sighting {
#repeat p 6
  let plane$p = frusta[view].planes[$p];
#end
  var seen = Sighting();
  var object = first;
  loop {
#repeat k $UNROLL
    {
      let words = readVolume(min(object + $k, end - 1u));
      let volume = load$Kind(words);
      var behind = false;
#repeat p 6
      behind |= behind$Shape(volume, plane$p);
#end
      let bit = (1u << $k) << (object % 32u);
      seen.unblocked |= select(bit, 0u, behind);
      seen.solid |= select(0u, bit, isSolid$Kind(words));
#if $CLASSIFY
      classes[view * params.viewStride + object + $k] = OUTSIDE;
#end
    }
#end
    object += $UNROLL;
    continuing { break if object >= end; }
  }
  return seen;
}

fn markRun(view: u32, first: u32, end: u32) -> u32 {
  let seen = sight(view, first, end);
  let present = (0xffffffffu >> (32u - (end - first))) << (first % 32u);
  var bits = seen.unblocked & seen.solid & present;
  if view == 0u { reportInvalidAmong(first & ~31u, present & ~seen.solid); }
  if $REFINE || frusta[view].planeCount > 6u { bits = lookAgain(view, first & ~31u, bits); }
  return bits;
}

fn reportInvalidAmong(first: u32, suspects: u32) {
  for (var left = suspects; left != 0u; left &= left - 1u) {
    let object = first + firstTrailingBit(left);
    if state$Kind(readVolume(object)) == VOLUME_INVALID { reportInvalid(object); }
  }
}

// Clip planes and the exact test, for the few objects that the six planes keep.
fn lookAgain(view: u32, first: u32, candidates: u32) -> u32 {
  var bits = candidates;
  for (var left = candidates; left != 0u; left &= left - 1u) {
    let place = firstTrailingBit(left);
    let volume = load$Kind(readVolume(first + place));
    var kept = true;
#if !$EXACT
    kept = passesPlanes$Shape(volume, view);
#end
#if $REFINE
    let verdict = classify$Shape(volume, view);
    if $EXACT { kept = verdict != OUTSIDE; }
#end
#if $CLASSIFY
    classes[view * params.viewStride + first + place] = verdict;
#end
    bits ^= u32(!kept) << place;
  }
  return bits;
}

fn main(run: u32) {
  let first = run * $CULL_RUN;
  let end = min(first + $CULL_RUN, itemCount());
  if first >= end { return; }
  var view = 0u;
  loop {
    let bits = markRun(view, first, end);
    if bits != 0u {
      let word = view * params.wordsPerView + first / 32u;
      atomicOr(&marks[word], bits);
      atomicAdd(&sums[word], countOneBits(bits));
    }
    view++;
    continuing { break if view == params.views; }
  }
}
