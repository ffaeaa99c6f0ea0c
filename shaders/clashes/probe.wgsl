// Finds the faces of a job's target that may lie within a margin of a box. Slabs along the box's axes are carried into the
// mesh's space by the transpose of its matrix, which may shear, mirror or flatten. If it has an inverse, the box is carried
// there too, and tried along each node's own axes.
#include "job.wgsl"

struct Inverse { matrix: mat3x3f, spread: f32 }

fn inverseOfTarget(job: Job, part: Part) -> Inverse {
  if part.spread >= 0x1p110f * job.targetScale { return Inverse(mat3x3f(), 0x1p110f); }
  let scale = inverseOfScale(job.targetScale);
  return Inverse(part.inverse * scale, part.spread * scale);
}

// A point p of the mesh, taken from its origin, is `p * directions - middle` from the middles of three slabs at right angles.
struct Probe { directions: mat3x3f, middle: vec3f, reach: vec3f, inMesh: PlacedBox, spread: f32 }

const PROBE_SLACK = 4 * ROUNDING_SLACK;

fn probeAlong(frame: mat3x3f, middle: vec3f, reach: vec3f, part: Placed, inverse: Inverse) -> Probe {
  let toMesh = inverse.matrix * frame;
  let padded = reach + PROBE_SLACK;
  let inMesh = PlacedBox(toMesh * middle, scaledColumns(toMesh, padded));
  return Probe(transpose(part.linear) * frame, middle, padded, inMesh, inverse.spread);
}

fn probeOfBox(box: PlacedBox, part: Placed, inverse: Inverse) -> Probe {
  let frame = frameAlong(box.axes);
  return probeAlong(frame, box.centre * frame, extentsIn(frame, box.axes), part, inverse);
}

fn probeOfTriangle(corners: mat3x3f, part: Placed, inverse: Inverse) -> Probe {
  let frame = frameAlong(settledColumns(cycled(corners) - corners));
  let heights = transpose(frame) * corners;
  let lo = min(heights[0], min(heights[1], heights[2]));
  let hi = max(heights[0], max(heights[1], heights[2]));
  return probeAlong(frame, 0.5 * (lo + hi), 0.5 * (hi - lo), part, inverse);
}

// Four times its square, with room for a frame that is only nearly orthonormal.
fn limitOf(margin: f32) -> f32 { return 4 * margin * margin * (1 + 32 * ROUNDING_SLACK); }

// A bit for each of a node's children.
fn childrenNear(probe: Probe, margin: f32, node: MeshNode, origin: vec3f) -> u32 {
  let corner = settled(node.centre - origin) - node.frame * (0.5 * node.size);
  let middles = (node.lo + node.hi) * 0.5;
  let halves = (node.hi - node.lo) * 0.5;
  let toNode = transpose(node.frame);
  let slopes = toNode * probe.directions;
  let start = corner * probe.directions - probe.middle;
  let centre = toNode * (probe.inMesh.centre - corner);
  let reach = halfSpan(toNode * probe.inMesh.axes) + probe.spread * (margin * (1 + 32 * ROUNDING_SLACK) + 4 * PROBE_SLACK);
  var squares = vec4f(0);
  var apart = (halves[0] < vec4f(0)) | vec4(node.size.x == 0);
#for k in 0..3
  let slope$k = slopes[$k] * node.size;
  let gaps$k = abs(middles * slope$k + start[$k]) - (halves * abs(slope$k) + probe.reach[$k]);
  // The sum with abs() is quicker than max().
  let doubled$k = gaps$k + abs(gaps$k);
  squares += doubled$k * doubled$k;
  apart |= abs(middles[$k] * node.size[$k] - centre[$k]) > halves[$k] * node.size[$k] + reach[$k];
#end
  return dot(select(vec4u(1, 2, 4, 8), vec4u(0), apart | (squares > vec4f(limitOf(margin)))), vec4u(1));
}

// The place of the first leaf, from `start` on, that the probe may reach; or NO_PLACE. If the steps run out, it is the place
// to start from next time.
fn nextLeaf(probe: Probe, margin: f32, part: Placed, start: u32) -> u32 {
  var place = start;
  var arrived = false;
  var left = stepsLeft;
  loop {
    let node = readMeshNode(part.mesh, place >> 2u);
    let near = childrenNear(probe, margin, node, part.origin) >> (place & 3u);
    place = select(node.place, place + firstTrailingBit(near), near != 0u);
    if near == 0u {
      place = placeAfter(part.mesh, place);
    } else {
      let link = linkAtPlace(part.mesh, place);
      arrived = isLeafLink(link);
      place = select(firstPlaceUnder(link), place, arrived);
    }
    left -= 2;
    continuing { break if arrived | (place == NO_PLACE) | (left <= 0); }
  }
  stepsLeft = left;
  return place;
}

// A bit for each face of a leaf that the probe may reach.
fn facesNear(probe: Probe, margin: f32, part: Placed, link: u32) -> u32 {
  var near = 0u;
  for (var k = 0u; k < faceCountOfLeaf(link); k++) {
    let corners = settledColumns(readFace(part.mesh, firstFaceOfLeaf(link) + k).corners - thrice(part.origin));
    let heights = transpose(probe.directions) * corners;
    let below = min(heights[0], min(heights[1], heights[2])) - probe.middle;
    let above = probe.middle - max(heights[0], max(heights[1], heights[2]));
    let gaps = max(below, above) - probe.reach;
    let doubled = gaps + abs(gaps);
    near |= u32(dot(doubled, doubled) <= limitOf(margin)) << k;
  }
  stepsLeft -= i32(faceCountOfLeaf(link));
  return near;
}
