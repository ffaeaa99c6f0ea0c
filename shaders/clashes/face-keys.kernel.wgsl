// Writes a (key, face) entry for each face. A section owns a range of keys in proportion to its faces, so one sort
// orders every section and leaves each where it was.
#include "../gpu/each-thread.wgsl"
#include "../tree/curve.wgsl"
#include "forest.wgsl"

// There are 2^bucketBits keys for each bucket.
struct Params { bucketBits: u32 }
@bind var<storage> sections: array<Section>;
@bind var<storage> unsorted: array<Face>;
@bind var<storage, read_write> entries: array<vec2u>;

fn main(index: u32) {
  let face = unsorted[index];
  let section = sections[face.section];
  let lo = min(face.a, min(face.b, face.c)) / section.reach;
  let hi = max(face.a, max(face.b, face.c)) / section.reach;
  let cell = vec3u(clamp(256 * (lo + hi) + 512, vec3f(0), vec3f(1023)));
  let place = hilbertIndex(cell) << 2u;
  let bits = params.bucketBits + firstLeadingBit(section.buckets);
  entries[index] = vec2u((section.firstBucket << params.bucketBits) + (place >> (32u - bits)), index);
}
