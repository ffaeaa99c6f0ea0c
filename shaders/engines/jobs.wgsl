// A job is one mesh's instances in one view. All the jobs of a batch are culled together: each has whole words of marks,
// a bit for each instance, and the jobs stand in the order of those. The kernel binds them as `jobs`.
#export Job JobColumn JobCall NOTHING KEEPS_ALL CLAMPS_DEPTH BY_SPHERES OWN_RADII OCCLUDES MAY_HIDE

const NOTHING = 0xffffffffu;

// A job's flags.
const KEEPS_ALL = 1u;
const CLAMPS_DEPTH = 2u;
// `places` holds centres, not matrices. With OWN_RADII, a fourth float scales the job's radius.
const BY_SPHERES = 4u;
const OWN_RADII = 8u;
const OCCLUDES = 16u;
const MAY_HIDE = 32u;

// Places in buffers are counted in words.
struct Job {
  toClip: mat4x4f,
  // How far from where `toClip` puts it a vertex may lie, in clip space.
  leeway: vec4f,
  // By rows, to the space of the eye that judges sizes.
  toEye: mat3x4f,
  // The geometry's box, unless each instance has its own in `boxes`.
  centre: vec3f,
  radius: f32,
  half: vec3f,
  padding: f32,
  // Size is a radius times `sizeScale`, over the distance if `perspective` is 1. Zero takes every size.
  sizeScale: f32,
  perspective: f32,
  leastSize: f32,
  sizeLimit: f32,
  firstWord: u32,
  firstId: u32,
  count: u32,
  flags: u32,
  // Among the sources. If there is an `order`, it gives each id's index into `places`.
  places: u32,
  placeStride: u32,
  boxes: u32,
  order: u32,
  // Among the words that follow the jobs.
  columns: u32,
  columnsEnd: u32,
  calls: u32,
  callsEnd: u32,
  // Where the marks of the last frame start.
  lastFirstWord: u32,
}

// A column and a call must each be four words, since `pack-instances` loads one as a `vec4u`.

// A vertex buffer to fill: for each marked instance, `words` of a source, and then its id if `stride` has room for it.
struct JobColumn { source: u32, words: u32, output: u32, stride: u32 }

// A draw call's indirect arguments, but for the instance count.
struct JobCall { output: u32, vertexCount: u32, firstVertex: u32, baseVertex: u32 }

// The job that a word of marks belongs to, by binary search.
fn jobOfWord(word: u32, jobCount: u32) -> u32 {
  var first = 0u;
  for (var left = jobCount; left > 1u; left -= left / 2u) {
    first += select(0u, left / 2u, jobs[first + left / 2u].firstWord <= word);
  }
  return first;
}
