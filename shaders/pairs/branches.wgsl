// Builds each branch on its own (Karras, 2012): finds the buckets that it spans and where they split.
#include "../gpu/each-thread.wgsl"
#include "radix.wgsl"
#include "pyramid.wgsl"

@param levels: u32;

fn gatherRange(first: u32, last: u32) {
  var level = bucketLevel();
  var start = first;
  var end = last + 1u;
  var height = 0u;
  // One loop takes the ragged cells at both ends of a level, and then climbs.
  while start < end {
    let top = height == params.levels;
    if !top && (start | end) % FAN == 0u {
      start /= FAN;
      end /= FAN;
      level = levelAbove(level);
      height++;
      continue;
    }
    let fromStart = top || start % FAN != 0u;
    gather(level, select(end - 1u, start, fromStart));
    start += u32(fromStart);
    end -= u32(!fromStart);
  }
}

fn main(branch: u32) {
  if branch + 1u >= bucketsFor(itemCount()) { return; }
  let key = bucketKey(branch);
  let forward = startsBranch(branch, key);
  // Steps backward by wrapping around.
  let way = select(0xffffffffu, 1u, forward);
  let outside = distanceFrom(branch, key, branch - way);
  var reach = 2u;
  while distanceFrom(branch, key, branch + way * reach) < outside { reach *= 2u; }
  var span = reach / 2u;
  for (var step = reach / 4u; step > 0u; step /= 2u) {
    if distanceFrom(branch, key, branch + way * (span + step)) < outside { span += step; }
  }
  let other = branch + way * span;
  let across = distanceFrom(branch, key, other);
  var near = 0u;
  for (var step = reach / 2u; step > 0u; step /= 2u) {
    if distanceFrom(branch, key, branch + way * (near + step)) < across { near += step; }
  }
  let split = select(branch - near - 1u, branch + near, forward);
  let first = min(branch, other);
  let last = max(branch, other);
  gatherRange(first, last);
  writeGathered(branchLink(branch), select(branchLink(split), bucketLink(split), split == first), linkTo(last + 1u));
}
