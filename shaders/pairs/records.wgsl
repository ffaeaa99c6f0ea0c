// How walks hand on their hits for neighbour lists. Each round of a walk appends a chunk to `found`: the place of its
// owner's chunk before, and then a record for each bucket with hits. `counters` holds a header, the place of each owner's
// last chunk, and the counts to scan: one for each query's id, and then one for each query and slice of the long walks.
#include "counters.wgsl"
#option GROUP: number

const NO_CHUNK = 0xffffffffu;
const LAST_CHUNKS = RANKS;

// A record is a bucket, a bit for each hit in it, and marks if it ends its chunk or is the twin's.
// One query's hits fit beside the bucket.
const RECORD_WORDS = select(2u, 1u, $GROUP == 1);
const ENDS_CHUNK = 0x80000000u;
const HITS_SHIFT = 24u;

// Where a slice of a long walk counts a query's hits. The slices of one query stand side by side.
fn sliceCountAt(owner: u32, query: u32) -> u32 {
  let slice = (owner - sharing.firstOwner) % sharing.slices;
  return (owner - slice) * $GROUP + query * sharing.slices + slice;
}

fn idOfQuery(query: u32, withinSet: bool) -> u32 {
  if withinSet { return leaves[query].id; }
  return queryId(query);
}
