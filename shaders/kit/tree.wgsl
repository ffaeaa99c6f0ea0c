// The walks of a shared tree for a user's own shader.
#include "kit.wgsl"
#include "parts.wgsl"

// Each moves on to the next candidate, roughly the nearest first, and is false once there is none.
#if $IN_PARTS
fn nextHit(walk: ptr<function, TreeWalk>) -> bool { return nextFaceRay(walk); }
fn nextNearby(walk: ptr<function, TreeWalk>) -> bool { return nextFaceNearest(walk); }

fn hitBarycentrics(walk: ptr<function, TreeWalk>) -> vec2f { return pointOfCandidate(walk).barycentrics; }
fn hitPoint(walk: ptr<function, TreeWalk>) -> vec3f { return pointAt((*walk).beam.origin, pointOfCandidate(walk).offset); }
fn hitNormal(walk: ptr<function, TreeWalk>) -> vec3f { return normalOfFace((*walk).search.part, faceOfCandidate(walk)); }
fn isInsidePart(id: u32, point: vec3f) -> bool { return id != $FREE_SLOTu && wrapsPoint(id, point); }
#else
fn nextHit(walk: ptr<function, TreeWalk>) -> bool { return nextCandidateRay(walk); }
fn nextNearby(walk: ptr<function, TreeWalk>) -> bool { return nextCandidateNearest(walk); }
#end

#if $Kind == Triangle
fn hitBarycentrics(walk: ptr<function, TreeWalk>) -> vec2f {
  return barycentricsAt((*walk).beam, volumeInSlot((*walk).map, (*walk).slot), (*walk).steps);
}

fn hitPoint(walk: ptr<function, TreeWalk>) -> vec3f {
  return pointOnTriangle(volumeInSlot((*walk).map, (*walk).slot), hitBarycentrics(walk));
}
#end

// A walk by the escape links, to the objects whose bounds meet a box. `nextSlot` up to `endSlot` are left of its bucket.
struct OverlapWalk { id: u32, slot: u32, link: u32, nextSlot: u32, endSlot: u32, bounds: Bounds, map: TreeMap, wanted: TreeFilter }

// An empty or invalid box finds nothing.
fn startOverlapWalk(walk: ptr<function, OverlapWalk>, box: Aabb, wanted: TreeFilter) {
  let map = readTreeMap();
  let frame = readTreeFrame();
  var bounds = boundsOfAabb(box);
  if frame.turned != 0u {
    let placing = placingInTurned(hullOfAabb(box), frame);
    bounds = boundsAbout(placing.centre, placing.halfSize);
  }
  *walk = OverlapWalk(0, 0, select(END, map.root, slabsState(box) == VOLUME_SOLID), 0, 0, bounds, map, wanted);
}

fn nextOverlap(walk: ptr<function, OverlapWalk>) -> bool {
  while ((*walk).nextSlot < (*walk).endSlot) | ((*walk).link != END) {
    let slot = (*walk).nextSlot;
    if slot < (*walk).endSlot {
      let leaf = leafAt((*walk).map, slot);
      (*walk).nextSlot++;
      (*walk).id = leaf.id;
      (*walk).slot = slot;
      if meet((*walk).bounds, Bounds(leaf.lo, leaf.hi)) && allowsLeaf((*walk).map, (*walk).wanted, slot, leaf) { return true; }
    } else {
      let link = (*walk).link;
      let node = nodeAt(link);
      let isWanted = meet((*walk).bounds, node.bounds) && allowsNode((*walk).map, (*walk).wanted, link);
      (*walk).nextSlot = link / 2u * BUCKET;
      (*walk).endSlot = select(0u, (*walk).nextSlot + BUCKET, isWanted && node.first == END);
      (*walk).link = select(node.escape, node.first, isWanted && node.first != END);
    }
  }
  return false;
}
