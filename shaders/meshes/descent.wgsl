// A walk of one mesh's tree that takes the nearest child first. The others wait on a stack of four levels, which is
// never indexed and so stays in registers. What falls off it is found again by climbing, and sorting each node's children anew.
#include "set.wgsl"

// A key is the bits of a positive float that is no more than a child's distance. Its last two bits say which child.
const LEAST_KEY = 0x00800000;
const NO_KEY = 0x7fffffff;
// As `after`, stands for a node that is met for the first time.
const NO_CHILD_YET = 4u;
// A level has the place that was taken last, and the keys of those that wait, in order.
const NO_LEVEL = vec4i(-1, NO_KEY, NO_KEY, NO_KEY);

// `link` is what `place` holds, or else a node to go on in `after` one of its children. The stack knows nothing from `above`
// on upward, where no key that waits is under `leastLost`. The walk is over once it has neither a place nor a node.
struct Descent {
  place: u32,
  link: u32,
  after: u32,
  above: u32,
  leastLost: i32,
  first: vec4i,
  second: vec4i,
  third: vec4i,
  fourth: vec4i,
}

fn descentFromRoot() -> Descent { return Descent(NO_PLACE, nodeLink(0), NO_CHILD_YET, NO_PLACE, NO_KEY, NO_LEVEL, NO_LEVEL, NO_LEVEL, NO_LEVEL); }

// All that a walk needs to go on is the place that it has just finished.
fn descentAfter(place: u32) -> Descent {
  let link = select(nodeLink(place >> 2u), 0u, place == NO_PLACE);
  return Descent(NO_PLACE, link, place & 3u, NO_PLACE, LEAST_KEY, NO_LEVEL, NO_LEVEL, NO_LEVEL, NO_LEVEL);
}

fn isInLeaf(descent: Descent) -> bool { return isLeafLink(descent.link) & (descent.place != NO_PLACE); }
fn isOver(descent: Descent) -> bool { return isLeafLink(descent.link) & (descent.place == NO_PLACE); }

fn keysOf(distances: vec4f, isWanted: vec4<bool>) -> vec4i {
  return (select(vec4i(NO_KEY), max(bitcast<vec4i>(distances), vec4i(LEAST_KEY)), isWanted) & vec4i(-4)) | vec4i(0, 1, 2, 3);
}

// The highest key of a child that may be no farther than this.
fn keyWithin(distance: f32) -> i32 { return max(bitcast<i32>(distance), LEAST_KEY) + 32; }

fn sortedKeys(keys: vec4i) -> vec4i {
  let low = min(keys.xz, keys.yw);
  let high = max(keys.xz, keys.yw);
  let middle = vec2i(max(low.x, low.y), min(high.x, high.y));
  return vec4i(min(low.x, low.y), min(middle.x, middle.y), max(middle.x, middle.y), max(high.x, high.y));
}

// Takes the nearest of a node's children that are left. If none is within the limit, the node's own place is finished, and
// the link is an empty leaf.
fn intoNode(given: Descent, mesh: Mesh, nodePlace: u32, unsorted: vec4i, limit: i32) -> Descent {
  var descent = given;
  let isBack = given.after != NO_CHILD_YET;
  let last = select(0, bitcast<i32>(pickedFrom(bitcast<vec4u>(unsorted), given.after)), isBack);
  let keys = sortedKeys(select(unsorted, vec4i(NO_KEY), unsorted <= vec4i(last)));
  let place = firstPlaceUnder(given.link) + u32(keys.x & 3);
  descent.above = select(given.above, nodePlace, isBack);
  if keys.y <= limit {
    descent.above = select(descent.above, bitcast<u32>(given.fourth.x), given.fourth.x >= 0);
    descent.leastLost = min(given.leastLost, given.fourth.y);
    descent.fourth = given.third;
    descent.third = given.second;
    descent.second = given.first;
    descent.first = vec4i(i32(place), keys.yzw);
  }
  descent.after = NO_CHILD_YET;
  descent.place = select(nodePlace, place, keys.x <= limit);
  descent.link = select(0u, linkAtPlace(mesh, place), keys.x <= limit);
  return descent;
}

// Moves on from a place that is finished.
fn onward(given: Descent, mesh: Mesh, limit: i32) -> Descent {
  var descent = given;
  loop {
    let top = descent.first;
    let isWanted = top.y <= limit;
    descent.place = select(NO_PLACE, u32((top.x & -4) | (top.y & 3)), isWanted);
    let stays = top.z <= limit;
    descent.first = select(descent.second, vec4i(i32(descent.place), top.zw, NO_KEY), stays);
    descent.second = select(descent.third, descent.second, stays);
    descent.third = select(descent.fourth, descent.third, stays);
    descent.fourth = select(NO_LEVEL, descent.fourth, stays);
    continuing { break if isWanted | (descent.first.x < 0); }
  }
  let hasPlace = descent.place != NO_PLACE;
  let climbs = !hasPlace & (descent.above != NO_PLACE) & (descent.leastLost <= limit);
  let link = linkAtPlace(mesh, select(0u, descent.place, hasPlace));
  descent.link = select(select(0u, nodeLink(descent.above >> 2u), climbs), link, hasPlace);
  descent.after = select(NO_CHILD_YET, descent.above & 3u, climbs);
  return descent;
}
