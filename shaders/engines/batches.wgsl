// A batch is many objects that one pipeline draws, each from a row of vertex inputs in place of its uniforms. A run is
// those of them that one draw call takes, and an entry is one object in one run. A batch's entries start a word of marks.
// The kernel binds `batches`, `runs`, `entries` and the table of `objects`.
#include "view.wgsl"
#export Batch Run Entry OBJECT_WORDS CALL_WORDS BATCH_OCCLUDES BATCH_MAY_HIDE RUN_HAS_BOX RUN_IS_IN_BOX RUN_HAS_SIZES

// An object's matrix, and then that of its normals.
const OBJECT_WORDS = 25u;
// The output starts with each run's indirect arguments.
const CALL_WORDS = 5u;

const BATCH_OCCLUDES = 1u;
const BATCH_MAY_HIDE = 2u;

// Without RUN_IS_IN_BOX the box is a guess, which only gives a size.
const RUN_HAS_BOX = 1u;
const RUN_IS_IN_BOX = 2u;
const RUN_HAS_SIZES = 4u;

// Places in buffers are counted in words.
struct Batch {
  view: View,
  flags: u32,
  firstEntry: u32,
  output: u32,
  stride: u32,
  // A row of the output has these three parts in turn.
  objectWords: u32,
  materialWords: u32,
  ownWords: u32,
  // Where the matrix that `view` follows is among an entry's own numbers. NOTHING if it is the object's.
  model: u32,
}

struct Run {
  centre: vec3f,
  padding: f32,
  half: vec3f,
  flags: u32,
  leastSize: f32,
  sizeLimit: f32,
  batch: u32,
  firstEntry: u32,
  entryCount: u32,
  // Its indirect arguments, but for the instance count.
  vertexCount: u32,
  firstVertex: u32,
  fourthArgument: u32,
  fifthArgument: u32,
}

// `material` and `own` are where its numbers start in `entries`. Past a batch's last entry, `run` is NOTHING.
struct Entry { run: u32, object: u32, material: u32, own: u32 }

fn entryAt(index: u32) -> Entry {
  return Entry(entries[4u * index], entries[4u * index + 1u], entries[4u * index + 2u], entries[4u * index + 3u]);
}
