// Marks those of a few instances of one job that must be drawn. It makes each volume afresh from the engine's matrix,
// which costs less than storing and loading one. `sums` holds the marks, and from `firstSum` on each word's count.
#include "../gpu/each-thread.wgsl"
#include "../occlusion/may-show.wgsl"
#include "jobs.wgsl"
// Instances that a thread takes: a power of two up to 32.
#option RUN: number
// `frustum`; `occluders`, which are in the frustum and showed in the last frame; or `unhidden` by the pyramid.
#option STAGE: word

struct Params { jobCount: u32, firstSum: u32 }
@bind var<storage> jobs: array<Job>;
@bind var<storage> activeJobs: array<u32>;
@bind var<storage> views: array<JobView>;
@bind var<storage> sources: array<u32>;
@bind var<storage, read_write> sums: array<atomic<u32>>;
@bind var<storage> lastMarks: array<u32>;
@bind var<uniform> depthView: DepthView;
@bind var<storage> pyramid: Pyramid;
// The triangles of the occluders, and of the instances that they hid.
@bind var<storage, read_write> triangles: array<atomic<u32>, 2>;

// The bits of 2^40. An instance with a larger number, or a NaN, is drawn untested.
const LARGEST_BITS = 0x53800000u;

// A box with rounded edges, in the mesh's space. `padding` is for displacement and rounding. It is in `axes` too, but not in
// `ownAxes`, which give the size.
struct Volume { testable: bool, centre: vec3f, axes: mat3x3f, ownAxes: mat3x3f, radius: f32, padding: f32 }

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
  var worst = max(magnitudesOf(centre), magnitudesOf(half));
#for k in 0..4
  let words$k = wordsAt(at + 4u * $k);
  worst = max(worst, magnitudeBits(words$k));
#end
  let linear = mat3x3f(bitcast<vec3f>(words0), bitcast<vec3f>(words1), bitcast<vec3f>(words2));
  let shift = bitcast<vec3f>(words3);
  let rounding = sumOf(magnitudesOfColumns(linear) * (abs(centre) + half)) * ROUNDING_SLACK;
  let axes = scaledColumns(linear, half + job.padding);
  return Volume(all(worst < vec3u(LARGEST_BITS)), linear * centre + shift, axes, scaledColumns(linear, half), 0, job.padding + rounding);
}

fn volumeOf(job: Job, id: u32) -> Volume {
  var index = id;
  if job.order != NOTHING { index = sources[job.order + id]; }
  let at = job.places + index * job.placeStride;
  if (job.flags & BY_SPHERES) != 0u { return sphereAt(job, at); }
  return boxAt(job, at, id);
}

// For four planes at once, whose x, y and z are the columns.
fn lengthsOf(m: mat3x4f) -> vec4f { return sqrt(m[0] * m[0] + m[1] * m[1] + m[2] * m[2]); }
fn reachOf(arms: mat3x4f) -> vec4f { return abs(arms[0]) + abs(arms[1]) + abs(arms[2]); }

// A point's heights above the four sides, and above the two ends (twice over), from its clip coordinates.
const SIDES = mat4x4f(vec4f(1, -1, 0, 0), vec4f(0, 0, 1, -1), vec4f(0), vec4f(1));
const ENDS = mat4x4f(vec4f(0), vec4f(0), vec4f(1, -1, 1, -1), vec4f(0, 1, 0, 1));

// Four planes by columns, with what an error of `magnitudes` times a point's reach, and of `leeway`, does to each.
struct Planes { normals: mat3x4f, offsets: vec4f, lengths: vec4f, magnitudes: mat3x4f, leeway: vec4f }

// From the mesh's space to clip space. A vertex may lie `magnitudes` times its reach from there, and `leeway` more.
struct Projection { toClip: mat4x4f, magnitudes: mat3x4f, leeway: vec4f }

fn projectionOf(job: Job, view: JobView) -> Projection {
  let toWorld = transpose(job.toWorld);
  let linear = mat3x3f(toWorld[0], toWorld[1], toWorld[2]);
  let fromWorld = mat3x4f(view.toClip[0], view.toClip[1], view.toClip[2]);
  let turned = fromWorld * linear;
  return Projection(
    mat4x4f(turned[0], turned[1], turned[2], view.toClip * vec4f(toWorld[3], 1)),
    mat3x4f(abs(fromWorld[0]), abs(fromWorld[1]), abs(fromWorld[2])) * magnitudesOfColumns(linear) * ROUNDING_SLACK,
    view.leeway + view.gains * job.worldPadding,
  );
}

fn planesOf(projection: Projection, mix: mat4x4f) -> Planes {
  let m = projection.toClip;
  let normals = mix * mat3x4f(m[0], m[1], m[2]);
  let weights = mat4x4f(abs(mix[0]), abs(mix[1]), abs(mix[2]), abs(mix[3]));
  return Planes(normals, mix * m[3], lengthsOf(normals), weights * projection.magnitudes, weights * projection.leeway + TINY_LENGTH);
}

fn isBehind(planes: Planes, volume: Volume) -> bool {
  let round = volume.radius + volume.padding;
  let reach = abs(volume.centre) + halfSpan(volume.axes) + round;
  let highest = planes.normals * volume.centre + planes.offsets + reachOf(planes.normals * volume.axes) + planes.lengths * round;
  return any(highest + planes.magnitudes * reach + planes.leeway < vec4f(0));
}

// The jobs of a mesh's levels of detail work this out alike, so that exactly one of them takes each instance.
fn hasRightSize(job: Job, view: JobView, volume: Volume) -> bool {
  if !volume.testable { return job.sizeLimit == LARGEST_FLOAT; }
  let turn = transpose(mat3x3f(job.toWorld[0].xyz, job.toWorld[1].xyz, job.toWorld[2].xyz));
  let arms = turn * volume.ownAxes;
  let stretch = sqrt(max(dot(turn[0], turn[0]), max(dot(turn[1], turn[1]), dot(turn[2], turn[2]))));
  let radius = length(vec3f(length(arms[0]), length(arms[1]), length(arms[2]))) + volume.radius * stretch;
  let distance = mix(1f, length(vec4f(volume.centre, 1) * job.toWorld - view.eye), view.perspective);
  let size = min(radius * view.sizeScale / max(distance, 1e-20), 1e30);
  return size >= job.leastSize && size < job.sizeLimit;
}

#if $STAGE == unhidden
fn isHidden(projection: Projection, volume: Volume) -> bool {
  let m = projection.toClip;
  let hull = Hull(shrunk(volume.centre), shrunkColumns(volume.axes), volume.radius * SHRINK, 0);
  let rounding = projection.magnitudes * (abs(volume.centre) + halfSpan(volume.axes) + volume.radius);
  let leeway = projection.leeway + rounding + lengthsOf(mat3x4f(m[0], m[1], m[2])) * volume.padding;
  return !mayShow(footprintOf(hull, m, leeway), true);
}
#end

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
  let projection = projectionOf(job, view);
  let sides = planesOf(projection, SIDES);
  let ends = planesOf(projection, ENDS);
  var marks = 0u;
  var hidden = 0u;
  for (var instance = start; instance < end; instance++) {
    let volume = volumeOf(job, job.firstId + instance);
    let isOutside = isBehind(sides, volume) | (isBehind(ends, volume) & (view.changesDepth == 0u));
    var keeps = !(volume.testable & isOutside);
    if keeps && (job.flags & HAS_SIZES) != 0u { keeps = hasRightSize(job, view, volume); }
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
