// Marks those of a few instances of one job that must be drawn. It makes each volume afresh from the engine's matrix,
// which costs less than storing and loading one. `sums` holds the marks, and from `firstSum` on each word's count.
#include "../gpu/each-thread.wgsl"
#include "jobs.wgsl"
#include "volume-tests.wgsl"
// Instances that a thread takes: a power of two up to 32.
#option RUN: number
// `frustum`; `occluders`, which are in the frustum and showed in the last frame; or `unhidden` by the pyramid.
#option STAGE: word

struct Params { jobCount: u32, firstSum: u32 }
@bind var<storage> jobs: array<Job>;
@bind var<storage> activeJobs: array<u32>;
@bind var<storage> views: array<View>;
@bind var<storage> sources: array<u32>;
@bind var<storage, read_write> sums: array<atomic<u32>>;
@bind var<storage> lastMarks: array<u32>;
@bind var<uniform> depthView: DepthView;
@bind var<storage> pyramid: Pyramid;
// The triangles of the occluders, and of the instances that they hid.
@bind var<storage, read_write> triangles: array<atomic<u32>, 2>;

fn wordsAt(at: u32) -> vec3u { return vec3u(sources[at], sources[at + 1u], sources[at + 2u]); }

fn sphereAt(job: Job, at: u32) -> Volume {
  let centre = wordsAt(at);
  var scale = bitcast<u32>(1f);
  if (job.flags & OWN_RADII) != 0u { scale = sources[at + 3u] & ~SIGN_BIT; }
  let testable = all(max(magnitudeBits(centre), vec3u(scale)) < vec3u(LARGEST_BITS));
  return Volume(testable, bitcast<vec3f>(centre), mat3x3f(), mat3x3f(), job.radius * bitcast<f32>(scale), job.padding);
}

// The matrix's last row is ignored. If an engine's shaders use it, the adapter checks that it is affine.
fn boxAt(job: Job, at: u32, id: u32) -> Volume {
  var centre = job.centre;
  var half = job.half;
  if job.boxes != NOTHING {
    centre = bitcast<vec3f>(wordsAt(job.boxes + 6u * id));
    half = bitcast<vec3f>(wordsAt(job.boxes + 6u * id + 3u));
  }
  return boxUnder(array(wordsAt(at), wordsAt(at + 4u), wordsAt(at + 8u), wordsAt(at + 12u)), centre, half, job.padding);
}

fn volumeOf(job: Job, id: u32) -> Volume {
  var index = id;
  if job.order != NOTHING { index = sources[job.order + id]; }
  let at = job.places + index * job.placeStride;
  if (job.flags & BY_SPHERES) != 0u { return sphereAt(job, at); }
  return boxAt(job, at, id);
}

fn main(thread: u32) {
  let word = thread * $RUN / 32u;
  let index = jobOfWord(word, params.jobCount);
  if !isActive(index) { return; }
  let job = jobs[index];
  let start = thread * $RUN - 32u * job.firstWord;
  let end = min(start + $RUN, job.count);
  var wanted = 0xffffffffu;
#if $STAGE == occluders
  if (job.flags & OCCLUDES) == 0u { return; }
  if (job.flags & HAS_HISTORY) != 0u { wanted = lastMarks[word]; }
#end
  let view = views[job.view];
  let projection = projectionOf(job.toWorld, job.worldPadding, view);
  let sides = planesOf(projection, SIDES);
  let ends = planesOf(projection, ENDS);
  var marks = 0u;
  var hidden = 0u;
  for (var instance = start; instance < end; instance++) {
    let volume = volumeOf(job, job.firstId + instance);
    let isOutside = isBehind(sides, volume) | (isBehind(ends, volume) & (view.changesDepth == 0u));
    var keeps = !(volume.testable & isOutside);
    if keeps && (job.flags & HAS_SIZES) != 0u { keeps = hasSizeWithin(job.leastSize, job.sizeLimit, job.toWorld, view, volume); }
#if $STAGE == unhidden
    if keeps && volume.testable && (job.flags & MAY_HIDE) != 0u {
      keeps = !isHidden(projection, volume);
      hidden += u32(!keeps);
    }
#end
    marks |= u32(keeps) << (instance % 32u);
  }
  marks &= wanted;
#if $STAGE == unhidden
  if hidden > 0u { atomicAdd(&triangles[1], hidden * job.triangles); }
#end
  if marks == 0u { return; }
#if $STAGE == occluders
  atomicAdd(&triangles[0], countOneBits(marks) * job.triangles);
#end
  atomicOr(&sums[word], marks);
  atomicAdd(&sums[params.firstSum + word], countOneBits(marks));
}
