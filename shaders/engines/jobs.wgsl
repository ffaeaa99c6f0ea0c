// A job is one mesh's instances in one view. All the jobs of a table are culled together: each has whole words of marks,
// a bit for each instance, and the jobs stand in the order of those. The kernel binds them as `jobs`. They stay from frame
// to frame, and `activeJobs` has a bit for each that is wanted now.
#include "view.wgsl"
#export Job JobColumn JobCall BY_SPHERES OWN_RADII OCCLUDES MAY_HIDE HAS_SIZES HAS_HISTORY

// A job's flags. With BY_SPHERES, `places` holds centres, not matrices. With OWN_RADII, a fourth float scales the radius.
const BY_SPHERES = 1u;
const OWN_RADII = 2u;
const HAS_SIZES = 4u;
const OCCLUDES = 8u;
const MAY_HIDE = 16u;
// Its marks of the last frame are where this frame's go.
const HAS_HISTORY = 32u;

// Places in buffers are counted in words.
struct Job {
  // By rows, from the mesh's space.
  toWorld: mat3x4f,
  // The geometry's box, unless each instance has its own in `boxes`.
  centre: vec3f,
  radius: f32,
  half: vec3f,
  // How far a vertex may be moved before or after the instance's matrix, and after the mesh's.
  padding: f32,
  worldPadding: f32,
  leastSize: f32,
  sizeLimit: f32,
  // Of one instance, to judge what occlusion saves.
  triangles: u32,
  view: u32,
  firstWord: u32,
  firstId: u32,
  count: u32,
  flags: u32,
  // Among the sources. If there is an `order`, it gives each id's index into `places`.
  places: u32,
  placeStride: u32,
  boxes: u32,
  order: u32,
  // Among the lists. Its calls follow its columns.
  columns: u32,
  calls: u32,
  callsEnd: u32,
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

fn isActive(job: u32) -> bool { return ((activeJobs[job / 32u] >> (job % 32u)) & 1u) != 0u; }
