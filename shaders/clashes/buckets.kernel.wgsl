// Copies one bucket's faces into sorted order, and writes its node.
#include "../gpu/each-thread.wgsl"
#include "forest.wgsl"

struct Params {}
@bind var<storage> sections: array<Section>;
@bind var<storage> unsorted: array<Face>;
@bind var<storage> entries: array<vec2u>;
@bind var<storage, read_write> faces: array<Face>;
@bind var<storage, read_write> nodes: array<ForestNode>;

fn main(bucket: u32) {
  let first = bucket * FACES_IN_A_BUCKET;
  var lo = vec3f(LARGEST_FLOAT);
  var hi = -lo;
  for (var at = first; at < first + FACES_IN_A_BUCKET; at++) {
    let face = unsorted[entries[at].y];
    faces[at] = face;
    lo = min(min(lo, face.a), min(face.b, face.c));
    hi = max(max(hi, face.a), max(face.b, face.c));
  }
  let section = sections[unsorted[first].section];
  let escape = linkAt(section.firstBucket, section.buckets, bucket - section.firstBucket + 1u, NONE);
  nodes[2u * bucket] = ForestNode(lo, NONE, hi, escape);
}
