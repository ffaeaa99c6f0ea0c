// How a walk hands its pairs on. It appends them in any order, each with its rank among its own
// thread's; a scan of the threads' counts then gives every pair a place that is the same on every run.
// The tally holds a header, the ranks, and the counts.
#include "tree.wgsl"

const FOUND = 0u;
const VISITS = 1u;
const LONGEST_WALK = 2u;
const RANKS = $TALLY_HEADERu;

@param maxPairs: u32;
// Past this many pairs no buffer could hold them, and the search stops.
@param giveUpAfter: u32;
// When there are few queries, each one's work is cut into slices of buckets, with a thread for each.
@param slices: u32;
@param sliceLength: u32;

const GROUP = $QUERY_GROUPu;

fn threadOf(query: u32, leaf: u32) -> u32 {
  return (query / GROUP) * params.slices + (leaf / BUCKET) / params.sliceLength;
}
