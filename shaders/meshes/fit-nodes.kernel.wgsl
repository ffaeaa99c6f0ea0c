// Fits one node to its children, which must have been fitted. It tries a few frames, and keeps that whose boxes have the
// least area. A child counts as the boxes two levels below it, so the work for a node does not grow with its faces.
#include "../gpu/each-thread.wgsl"
#include "node-fit.wgsl"
// Keeps the frame that the node has, and looks only one level down.
#option KEEPS_FRAME: flag

// Without `targets`, which are each a mesh and a node, it fits the nodes of one mesh from `firstNode` on.
struct Params { mesh: u32, identity: u32, firstNode: u32 }
@span var<storage> targets: array<u32>;
@bind var<storage, read_write> meshes: array<vec4u>;

fn meshQuad(at: u32) -> vec4u { return meshes[at]; }

// Boxes along the mesh's axes nest with no waste, so a turned frame must save this much.
const UPRIGHT_SHARE = 0.9;

fn surveyChild(mesh: Mesh, link: u32) {
  if isLeafLink(link) {
    for (var k = 0u; k < faceCountOfLeaf(link); k++) {
      let face = readFace(mesh, firstFaceOfLeaf(link) + k);
      if face.isValid { surveyFace(face.corners); }
    }
  } else {
    let child = readMeshNode(mesh, nodeOfLink(link));
    var moments = readAreaMoments(mesh, nodeOfLink(link));
    moments.middle -= child.centre;
    if child.size.x > 0 { takeIn(child.centre, moments, largestOf(child.size), scaledColumns(child.frame, child.size)); }
  }
}

// A box is the same with two axes reversed. Of those four frames, the nearest to upright has a quaternion led by its w.
fn turnOf(frame: mat3x3f) -> u32 {
  let diagonal = vec3f(frame[0].x, frame[1].y, frame[2].z);
  let traces = 2 * diagonal - sumOf(diagonal);
  let kept = select(select(vec3f(-1, -1, 1), vec3f(-1, 1, -1), traces.y >= traces.z), vec3f(1, -1, -1), traces.x >= max(traces.y, traces.z));
  let m = scaledColumns(frame, select(kept, vec3f(1), sumOf(diagonal) >= largestOf(traces)));
  let r = vec3f(m[1].z - m[2].y, m[2].x - m[0].z, m[0].y - m[1].x) / max(1 + m[0].x + m[1].y + m[2].z, 0.5);
  let steps = vec3u(vec3i(clamp(round(r * TURN_STEPS), -TURN_STEPS, TURN_STEPS - 1)));
  return (steps.x << 21u) | ((steps.y & 0x7ffu) << 10u) | (steps.z & 0x3ffu);
}

fn withLeaf(given: Extent, mesh: Mesh, link: u32, frame: mat3x3f) -> Extent {
  var extent = given;
  for (var k = 0u; k < faceCountOfLeaf(link); k++) {
    let face = readFace(mesh, firstFaceOfLeaf(link) + k);
    let a = settled(face.corners[0] - survey.pivot) * frame;
    let b = settled(face.corners[1] - survey.pivot) * frame;
    let c = settled(face.corners[2] - survey.pivot) * frame;
    if face.isValid { extent = Extent(min(min(extent.lo, a), min(b, c)), max(max(extent.hi, a), max(b, c))); }
  }
  return extent;
}

fn withChild(extent: Extent, mesh: Mesh, link: u32, frame: mat3x3f) -> Extent {
  if isLeafLink(link) { return withLeaf(extent, mesh, link, frame); }
  return withBoxesOf(extent, readMeshNode(mesh, nodeOfLink(link)), survey.pivot, frame);
}

// From the pivot.
fn extentOfChild(mesh: Mesh, link: u32, frame: mat3x3f) -> Extent {
#if $KEEPS_FRAME
  return withChild(NO_EXTENT, mesh, link, frame);
#else
  var extent = NO_EXTENT;
  let opens = !isLeafLink(link);
  var links = select(vec4u(link, 0, 0, 0), linksOfNode(mesh, select(0u, nodeOfLink(link), opens)), opens);
  loop {
    extent = withChild(extent, mesh, links.x, frame);
    links = vec4u(links.yzw, 0);
    continuing { break if links.x == 0u; }
  }
  return extent;
#end
}

fn fitIn(mesh: Mesh, links: vec4u, turn: u32) -> Fit {
  let frame = frameOfTurn(turn);
  var fit = Fit(turn, 0, mat3x4f(), mat3x4f());
  var k = 0u;
  loop {
    let extent = extentOfChild(mesh, pickedFrom(links, k), frame);
    let sides = clamp(0.5 * extent.hi - 0.5 * extent.lo, vec3f(0), vec3f(LONGEST_FACTOR));
    fit = Fit(turn, fit.cost + dot(sides, sides.yzx), withRow(fit.lo, extent.lo), withRow(fit.hi, extent.hi));
    k++;
    continuing { break if k == 4u; }
  }
  return fit;
}

// Tries the mesh's own axes, those of the largest child, and those that lie in the faces' mean plane.
fn bestFit(mesh: Mesh, links: vec4u) -> Fit {
  let ofChild = frameAlong(survey.frame);
  let inPlane = frameAlong(mat3x3f(directionAndLength(survey.moments.vector).xyz, 0.5 * ofChild[0], vec3f(0)));
  var turns = vec3u(0, turnOf(ofChild), turnOf(inPlane));
  var best = Fit(0, LARGEST_FLOAT, mat3x4f(), mat3x4f());
  var k = 0u;
  loop {
    var fit = fitIn(mesh, links, turns.x);
    fit.cost *= select(1, UPRIGHT_SHARE, fit.turn == 0u);
    if fit.cost < best.cost { best = fit; }
    turns = turns.yzx;
    k++;
    continuing { break if k == 3u; }
  }
  return best;
}

fn main(thread: u32) {
  var own = vec2u(params.mesh, params.firstNode + thread);
  if targetsGiven() {
    own = vec2u(targets[targetsAt(thread)], targets[targetsAt(thread) + 1u]);
  } else if meshes[TABLE_QUAD + own.x].z != params.identity {
    return;
  }
  let mesh = readMesh(0, own.x);
  let links = linksOfNode(mesh, own.y);
  survey.reach = -1;
  var k = 0u;
  loop {
    surveyChild(mesh, pickedFrom(links, k));
    k++;
    continuing { break if k == 4u; }
  }
#if $KEEPS_FRAME
  writeFit(mesh, own.y, fitIn(mesh, links, meshes[mesh.nodes + NODE_QUADS * own.y].w));
#else
  writeFit(mesh, own.y, bestFit(mesh, links));
#end
}
