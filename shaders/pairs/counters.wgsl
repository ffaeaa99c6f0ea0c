// How walks hand their pairs on. Each walk is an `owner`, and appends its pairs in any order, each with its rank among
// the owner's own. A scan of the owners' counts then gives every pair a place that is the same on every run. `counters`
// holds a header, the ranks, and those counts.
//
// A walk that goes on for too long is cut short and listed. A second dispatch shares out what is left of each, as
// slices of buckets with an owner for each slice.
#include "../lib/status.wgsl"
#include "../tree/layout.wgsl"
#export VISITS LONGEST_WALK RANKS Sharing

const FOUND = 0u;
const WASTED = 1u;
// Bits of the status's flags, set when the search stops early.
const STOPPED = 2u;
const LONG_WALKS = 3u;
const VISITS = 4u;
const LONGEST_WALK = 5u;
// The words of records that neighbour lists have taken.
const RECORDED = 6u;
const RANKS = 8u;

// How the long walks were shared out, and how many pairs were found before that.
struct Sharing { slices: u32, firstOwner: u32, foundBefore: u32 }

// A worklist has two entries for each query of a second set, and then one for each long walk.
struct LongWalk { group: u32, resumeAt: u32 }

fn readLongWalk(at: u32) -> LongWalk { return LongWalk(worklist[at].x, worklist[at].y); }
fn queryId(query: u32) -> u32 { return worklist[2u * query].x; }

// How many hits a finished search had, from the `counters` that a later kernel binds as `sums`. The count may have
// wrapped around after the search gave up.
fn hitsNeeded(giveUpAfter: u32) -> u32 {
  return max(sums[FOUND], select(0u, giveUpAfter + 1u, (sums[STOPPED] & STATUS_STOPPED_EARLY) != 0u));
}
