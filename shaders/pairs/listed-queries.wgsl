// Queries of another set than the tree's. They stand in the worklist, and their volumes in the kernel's `volumes`.
#include "../tree/in-frame.wgsl"
#include "leaf-volume.wgsl"
#include "walk.wgsl"
// There is one overlap test for each two shapes, which takes them in a fixed order.
#option TARGET_FIRST: flag

const WITHIN_SET = false;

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
