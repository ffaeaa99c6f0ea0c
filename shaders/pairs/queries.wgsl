// What a walk asks of its queries. Within one set they are the tree's own leaves. Those of another set stand in the
// worklist, and their volumes in the kernel's `volumes`.
#include "../tree/in-frame.wgsl"
#include "../tree/twin.wgsl"
#include "counters.wgsl"
#include "leaf-volume.wgsl"
#include "quick-test.wgsl"
#option WITHIN_SET: flag
// There is one overlap test for each two shapes, which takes them in a fixed order.
#option TARGET_FIRST: flag
// Whether a tree and its twin share the queries.
#option TWINNED: flag

const WITHIN_SET = $WITHIN_SET;

fn isInTwin() -> bool { return $TWINNED && params.skips == SKIPS_ONE_WORLD; }
fn markOfTree() -> u32 { return select(0u, IN_TWIN, isInTwin()); }

#if $WITHIN_SET && $TWINNED
// The queries are in the order of the tree's leaves. For a walk of its twin, `volumes` has their slots there.
fn slotOfQuery(query: u32) -> u32 {
  if isInTwin() { return volumes[volumesAt(query)]; }
  return query;
}

fn isEarlier(a: u32, b: u32) -> bool { return leaves[a].id < leaves[b].id; }
#else
fn slotOfQuery(query: u32) -> u32 { return query; }
fn isEarlier(a: u32, b: u32) -> bool { return a < b; }
#end

#if $WITHIN_SET
fn boundsOfLeaf(leaf: u32) -> Bounds { return Bounds(leaves[leaf].lo, leaves[leaf].hi); }
fn boundsOfQuery(query: u32) -> Bounds { return boundsOfLeaf(slotOfQuery(query)); }
fn tagOfQuery(query: u32) -> Tag { return readLeafTag(slotOfQuery(query), bucketRoom); }

fn inOrder(query: u32, leaf: u32) -> vec2u {
  let slots = vec2u(slotOfQuery(query), leaf);
  return select(slots.yx, slots, isEarlier(slots.x, slots.y));
}

// With neighbour lists, a pair must stand in both or neither, even by rounding. So each side's bounds are widened
// in turn, and the earlier leaf always comes first.
fn meetsBack(query: u32, leaf: u32) -> bool {
  return !BOTH_WAYS || bitcast<i32>(margin()) == 0 || meet(widened(boundsOfLeaf(leaf), params.marginInFrame), boundsOfQuery(query));
}

fn volumesOverlap(query: u32, leaf: u32) -> bool {
  let slots = inOrder(query, leaf);
  return meetsBack(query, leaf) && overlap$TargetShape$TargetShape(volumeOfLeaf(slots.x), volumeOfLeaf(slots.y), margin());
}

fn quickTest(query: u32, leaf: u32) -> QuickAnswer {
  if !meetsBack(query, leaf) { return QuickAnswer(true, false); }
  let slots = inOrder(query, leaf);
  return quickTestObbs(volumeOfLeaf(slots.x), volumeOfLeaf(slots.y), margin());
}
#else
fn boundsOfQuery(query: u32) -> Bounds {
  if queryId(query) == $FREE_SLOTu { return NOWHERE; }
  return boundsIn(nodes.header.frame, volumeOfQuery(query));
}

fn tagOfQuery(query: u32) -> Tag { return Tag(worklist[2u * query + 1u].x, worklist[2u * query + 1u].y, worklist[2u * query].y, 0); }

fn volumeOfQuery(query: u32) -> $Shape { return load$Kind(readVolume(queryId(query))); }

fn volumesOverlap(query: u32, leaf: u32) -> bool {
#if $TARGET_FIRST
  return overlap$TargetShape$Shape(volumeOfLeaf(leaf), volumeOfQuery(query), margin());
#else
  return overlap$Shape$TargetShape(volumeOfQuery(query), volumeOfLeaf(leaf), margin());
#end
}

fn quickTest(query: u32, leaf: u32) -> QuickAnswer { return quickTestObbs(volumeOfQuery(query), volumeOfLeaf(leaf), margin()); }
#end
