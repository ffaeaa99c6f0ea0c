// The shape of the tree, which follows from the sorted keys of each bucket's first leaf.
#include "../gpu/count.wgsl"
#include "tree.wgsl"

@bind var<storage> entries: array<vec2u>;

fn bucketKey(bucket: u32) -> u32 { return entries[bucket * BUCKET].x; }

// The highest bit in which two buckets differ. Equal keys are told apart by index.
fn distanceFrom(bucket: u32, key: u32, other: u32) -> u32 {
  if other >= bucketsFor(itemCount()) { return 0xffffffffu; }
  let apart = key ^ bucketKey(other);
  return firstLeadingBit(select(bucket ^ other, apart, apart != 0u)) + select(0u, 32u, apart != 0u);
}

// Whether the branch with this index starts at this bucket, rather than ending at it.
fn startsBranch(bucket: u32, key: u32) -> bool {
  return distanceFrom(bucket, key, bucket + 1u) < distanceFrom(bucket, key, bucket - 1u);
}

// The highest node that starts at this bucket: where a walk goes once all earlier buckets are done.
fn linkTo(bucket: u32) -> u32 {
  if bucket >= bucketsFor(itemCount()) { return END; }
  return select(bucketLink(bucket), branchLink(bucket), startsBranch(bucket, bucketKey(bucket)));
}
