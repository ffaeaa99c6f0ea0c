// What a walk asks of its queries. Within one set they are the tree's own leaves. Those of another set stand in the
// worklist, and their volumes in the kernel's `volumes`.
#include "../tree/in-frame.wgsl"
#include "counters.wgsl"
#include "leaf-volume.wgsl"
#include "quick-test.wgsl"
#option WITHIN_SET: flag
// There is one overlap test for each two shapes, which takes them in a fixed order.
#option TARGET_FIRST: flag

const WITHIN_SET = $WITHIN_SET;

#if $WITHIN_SET
fn boundsOfQuery(query: u32) -> Bounds { return Bounds(leaves[query].lo, leaves[query].hi); }
fn tagOfQuery(query: u32) -> Tag { return readLeafTag(query, bucketRoom); }

// With neighbour lists, a pair must stand in both or neither, even by rounding. So each side's bounds are widened
// in turn, and the earlier leaf always comes first.
fn meetsBack(query: u32, leaf: u32) -> bool {
  return !BOTH_WAYS || bitcast<i32>(margin()) == 0 || meet(widened(boundsOfQuery(leaf), params.marginInFrame), boundsOfQuery(query));
}

fn volumesOverlap(query: u32, leaf: u32) -> bool {
  return meetsBack(query, leaf) && overlap$TargetShape$TargetShape(volumeOfLeaf(min(query, leaf)), volumeOfLeaf(max(query, leaf)), margin());
}

fn quickTest(query: u32, leaf: u32) -> QuickAnswer {
  if !meetsBack(query, leaf) { return QuickAnswer(true, false); }
  return quickTestObbs(volumeOfLeaf(min(query, leaf)), volumeOfLeaf(max(query, leaf)), margin());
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
