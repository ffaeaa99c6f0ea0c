// The parts of a tree, whose mesh set the shader binds as `meshes: array<vec4u>`, and the search of one part.
#include "../meshes/closest.wgsl"
#include "../meshes/ray.wgsl"
#include "../meshes/winding.wgsl"
#include "../tree/part.wgsl"
#include "gaps.wgsl"
#include "tree.wgsl"

fn meshQuad(at: u32) -> vec4u { return meshes[at]; }

// `side` has the bits of the faces that rays pass through, and `mirror` is -1 for a part that is mirrored.
struct Part { view: PartView, side: u32, mirror: f32 }

fn partSeenFrom(map: TreeMap, id: u32, viewer: vec3f) -> Part {
  let at = map.volumes + quadOfPart(id, map.bucketRoom);
  let rows = mat3x4f(bitcast<vec4f>(quadAt(at)), bitcast<vec4f>(quadAt(at + 1u)), bitcast<vec4f>(quadAt(at + 2u)));
  let own = quadAt(at + 4u);
  return Part(viewOf(readMesh(0, own.x), bitcast<vec4f>(quadAt(at + 3u)), transpose(rows), viewer), own.z, bitcast<f32>(own.w));
}

// A box about the viewer, scaled to be within 2 of it.
struct SeenBox { centre: vec3f, axes: mat3x3f, scale: f32 }

fn boxSeenFrom(box: Obb, viewer: vec3f) -> SeenBox {
  let offset = offsetBetween(viewer, box.centre);
  let axes = shrunkColumns(box.axes);
  let scale = unitScale(largestOf(abs(offset) + halfSpan(axes)) + TINY_LENGTH);
  return SeenBox(settled(offset * scale), settledColumns(axes * scale), scale);
}

// Whether a part's box may hold something: seen along the ray, or within so many steps of the point.
fn mayHoldRay(beam: Beam, limit: f32, obb: Obb) -> bool {
  let box = boxSeenFrom(obb, beam.origin);
  let x = beam.shear[0] * box.axes;
  let y = beam.shear[1] * box.axes;
  let faces = abs(cross(x, y));
  let aside = abs(x * dot(beam.shear[1], box.centre) - y * dot(beam.shear[0], box.centre));
  return all(aside <= faces.yzx + faces.zxy + (abs(x) + abs(y)) * (8 * ROUNDING_SLACK) + 1e-30);
}

fn mayHoldNearest(beam: Beam, limit: f32, obb: Obb) -> bool {
  let box = boxSeenFrom(obb, beam.origin);
  let frame = frameAlong(box.axes);
  let gaps = max(abs(box.centre * frame) - extentsIn(frame, box.axes) - 8 * ROUNDING_SLACK, vec3f(0));
  return lengthOfParts(gaps) * inverseOfScale(box.scale) <= limit;
}

// What each costs, in the visits of a walk.
const VISITS_TO_A_PART = 8u;
const VISITS_TO_A_NODE = 4u;
const VISITS_TO_A_FACE = 2u;
// A search that meets no leaf in this many nodes comes back all the same, so that it can be stopped.
const LONGEST_PART_DESCENT = 256u;

// The faces from `face` up to `endFace` are left of the leaf that it is in. It wants no child with a key over `limit`.
struct PartSearch { part: Part, sight: Sight, descent: Descent, face: u32, endFace: u32, limit: i32, visits: u32 }

fn startInPartRay(map: TreeMap, id: u32, beam: Beam) -> PartSearch {
  let part = partSeenFrom(map, id, beam.origin);
  return PartSearch(part, sightOf(part.view, beam, part.mirror), descentFromRoot(), 0, 0, NO_KEY, VISITS_TO_A_PART);
}

fn startInPartNearest(map: TreeMap, id: u32, beam: Beam) -> PartSearch {
  return PartSearch(partSeenFrom(map, id, beam.origin), Sight(), descentFromRoot(), 0, 0, NO_KEY, VISITS_TO_A_PART);
}

fn keyOfStepsRay(search: PartSearch, steps: f32) -> i32 { return keyWithin(inViewUnits(search.part.view, steps) - search.sight.first); }

fn keyOfStepsNearest(search: PartSearch, steps: f32) -> i32 {
  let distance = inViewUnits(search.part.view, steps);
  return keyWithin(distance * distance);
}

fn childKeysRay(search: PartSearch, node: MeshNode) -> vec4i { return keysAlongRay(search.part.view, search.sight, node); }
fn childKeysNearest(search: PartSearch, node: MeshNode) -> vec4i { return keysFromViewer(search.part.view, node); }

// MISSED, or for a ray UNSURE, if it is not a number of steps.
fn stepsToFaceRay(search: PartSearch, beam: Beam, face: Face) -> f32 {
  return quickStepsToFace(search.part.view, search.sight, face, search.part.side);
}

fn stepsToFaceNearest(search: PartSearch, beam: Beam, face: Face) -> f32 {
  let gap = gapToFace(search.part.view, face) * inverseOfScale(search.part.view.scale);
  return select(MISSED, withinMaxDistance(select(gap.x, 0f, gap.x <= gap.y), 2 * gap.y, beam.range), face.isValid);
}

fn withFacesOfLeaf(given: PartSearch) -> PartSearch {
  var search = given;
  let faces = select(0u, faceCountOfLeaf(search.descent.link), isLeafLink(search.descent.link));
  search.face = select(0u, firstFaceOfLeaf(search.descent.link), faces > 0u);
  search.endFace = search.face + faces;
  search.visits += VISITS_TO_A_FACE * faces;
  return search;
}

fn pastLeaf(given: PartSearch) -> PartSearch {
  var search = given;
  search.descent = onward(search.descent, search.part.view.mesh, search.limit);
  return withFacesOfLeaf(search);
}

#for Way in Ray Nearest
// From a node, goes on to the next leaf that may hold something, if there is one.
fn atNextLeaf$Way(given: PartSearch) -> PartSearch {
  var search = given;
  let mesh = search.part.view.mesh;
  let mostVisits = search.visits + VISITS_TO_A_NODE * LONGEST_PART_DESCENT;
  loop {
    let node = readMeshNode(mesh, nodeOfLink(search.descent.link));
    search.descent = intoNode(search.descent, mesh, node.place, childKeys$Way(search, node), search.limit);
    search.visits += VISITS_TO_A_NODE;
    if (search.descent.link == 0u) & (search.visits < mostVisits) { search.descent = onward(search.descent, mesh, search.limit); }
    continuing { break if isLeafLink(search.descent.link); }
  }
  return withFacesOfLeaf(search);
}
#end

// The weights of the second and third corners at a face's closest point to `spot`, and that point. Both points are shrunk
// offsets from the viewer.
struct FacePoint { barycentrics: vec2f, offset: vec3f }

fn closestOnFace(view: PartView, face: Face, spot: vec3f) -> FacePoint {
  let seen = settledColumns(seenCorners(view, face.corners) * inverseOfScale(view.scale));
  let corners = settledColumns(seen - mat3x3f(spot, spot, spot));
  let weights = abs(closestWeights(settledColumns(corners * unitScale(largestEntry(corners)))));
  return FacePoint(weights.yz, seen * weights);
}

// A unit vector out of the face's front, which a mirror leaves on the same side; or zero, if the face has no area.
fn normalOfFace(part: Part, face: Face) -> vec3f {
  let edges = settledColumns(edgesOf(face.corners) * unitScale(largestEntry(edgesOf(face.corners))));
  let own = directionAndLength(normalTo(directionAndLength(edges[0]).xyz, edges[1])).xyz;
  let cofactors = settledColumns(cofactorsOf(settledColumns(part.view.linear * unitScale(largestEntry(part.view.linear)))));
  return directionAndLength(cofactors * own).xyz * select(0f, part.mirror, any(face.corners[2] != face.corners[0]));
}

fn wraps(winding: f32) -> bool { return abs(winding) > 0.5; }
