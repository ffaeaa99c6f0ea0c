// The shape of the tree, which follows from the key of each bucket's first leaf in the kernel's sorted `entries`.
#include "layout.wgsl"

fn bucketKey(bucket: u32) -> u32 { return entries[bucket * BUCKET].x; }

// The bits in which two buckets differ: in their keys and, to break ties, in their indices.
fn difference(bucket: u32, key: u32, other: u32) -> vec2u {
  let exists = other < bucketsFor(objectCount());
  return select(vec2u(0xffffffff), vec2u(key ^ bucketKey(select(0u, other, exists)), bucket ^ other), exists);
}

// Among sorted keys, this orders differences as counting their common leading bits would.
fn isLess(a: vec2u, b: vec2u) -> bool { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }

// Whether the branch with this index starts at this bucket, rather than ending at it.
fn startsBranch(bucket: u32, key: u32) -> bool {
  return isLess(difference(bucket, key, bucket + 1u), difference(bucket, key, bucket - 1u));
}

// The highest node that starts at this bucket: where a walk goes once all earlier buckets are done.
fn linkTo(bucket: u32) -> u32 {
  if bucket >= bucketsFor(objectCount()) { return END; }
  return select(bucketLink(bucket), branchLink(bucket), startsBranch(bucket, bucketKey(bucket)));
}
