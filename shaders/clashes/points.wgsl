// What a part's tree says of a point of the job's space. Each walk spends `stepsLeft`, starts at FIRST_PLACE or at what it last
// returned, and returns NO_PLACE once it is done.
#include "../meshes/closest.wgsl"
#include "../meshes/winding.wgsl"
#include "job.wgsl"

fn viewFrom(part: Placed, point: vec3f) -> PartView {
  let shift = settled(part.shift - point);
  let lengths = vec4f(sqrt(squaresOfColumns(part.linear * inverseOfScale(part.local))) * part.local, sumOf(abs(shift)));
  return PartView(part.mesh, part.origin, part.linear, shift, lengths, 1, part.local);
}

const FARTHER_THAN_ALL = 64.0;

// `way` leads from the point to the face.
struct Nearest { face: u32, gap: f32, way: vec3f }

// Looks for a face that is nearer than `nearest`.
fn walkToNearest(part: Placed, point: vec3f, start: u32, nearest: ptr<function, Nearest>) -> u32 {
  let view = viewFrom(part, point);
  var descent = descentFromRoot();
  if start != FIRST_PLACE { descent = descentAfter(start - 1u); }
  var best = *nearest;
  var finished: u32;
  loop {
    while !isLeafLink(descent.link) {
      let node = readMeshNode(part.mesh, nodeOfLink(descent.link));
      descent = intoNode(descent, part.mesh, node.place, keysFromViewer(view, node), keyWithin(best.gap * best.gap));
      stepsLeft -= 4;
    }
    let first = firstFaceOfLeaf(descent.link);
    for (var face = first; face < first + faceCountOfLeaf(descent.link); face++) {
      let way = offsetToTriangle(seenCorners(view, readFace(part.mesh, face).corners));
      let isNearer = length(way) < best.gap;
      best = Nearest(select(best.face, face, isNearer), min(best.gap, length(way)), select(best.way, way, isNearer));
      stepsLeft -= 2;
    }
    finished = descent.place;
    descent = onward(descent, part.mesh, keyWithin(best.gap * best.gap));
    stepsLeft--;
    continuing { break if isOver(descent) | (stepsLeft <= 0); }
  }
  *nearest = best;
  return select(finished + 1u, NO_PLACE, isOver(descent));
}

// `corners` are of any face if none is within the limit. If the steps run out, it may not be the nearest.
struct Foot { exists: bool, gap: f32, point: vec3f, corners: mat3x3f }

fn footWithin(part: Placed, point: vec3f, limit: f32) -> Foot {
  var nearest = Nearest(NO_FACE, limit, vec3f(0));
  _ = walkToNearest(part, point, FIRST_PLACE, &nearest);
  let exists = nearest.face != NO_FACE;
  return Foot(exists, nearest.gap, point + nearest.way, placedFace(part, select(0u, nearest.face, exists)));
}

fn walkWinding(part: Placed, point: vec3f, start: u32, winding: ptr<function, f32>) -> u32 {
  let view = viewFrom(part, point);
  let wrapping = wrappingOf(view);
  var walk = WindingWalk(start, *winding, 0);
  loop {
    walk = windOn(view, wrapping, walk);
    continuing { break if (walk.place == NO_PLACE) | (i32(2u * walk.visits) >= stepsLeft); }
  }
  stepsLeft -= i32(2u * walk.visits);
  *winding = walk.winding;
  return walk.place;
}
