// A forest has a tree for each section: a mesh, or a run of a large one's triangles. It is in the mesh's own space, so
// all instances share it. A section's faces are sorted along a curve and taken in buckets; each branch then spans a
// power of FAN buckets, or fewer at the section's end.
#include "../lib/float.wgsl"
#export Face ForestNode Section FACES_IN_A_BUCKET FAN

const FACES_IN_A_BUCKET = 4u;
const FAN_BITS = 2u;
const FAN = 1u << FAN_BITS;
const NONE = 0xffffffffu;

// The corners are relative to the section's centre. `id` is the triangle's index in its mesh.
struct Face { a: vec3f, section: u32, b: vec3f, id: u32, c: vec3f }
// `reach` is the largest coordinate of any face.
struct Section { firstBucket: u32, buckets: u32, reach: f32 }
// `first` is the first child, or NONE for a bucket. `escape` is where to go on after this node's whole subtree.
struct ForestNode { lo: vec3f, first: u32, hi: vec3f, escape: u32 }

fn cornersOf(face: Face) -> mat3x3f { return mat3x3f(face.a, face.b, face.c); }

// The highest node that starts at bucket `start` of a section and spans at most `most`; NONE past the end. A bucket's
// link is twice its index. A branch takes the odd link after the first bucket of its second child, which no other does.
fn linkAt(firstBucket: u32, buckets: u32, start: u32, most: u32) -> u32 {
  if start >= buckets { return NONE; }
  var span = 1u;
  while span < most && start % (span * FAN) == 0u && start + span < buckets { span *= FAN; }
  return 2u * (firstBucket + start + span / FAN) + u32(span > 1u);
}

fn firstFaceOf(bucketLink: u32) -> u32 { return bucketLink / 2u * FACES_IN_A_BUCKET; }
