// How far the nodes and faces of a placed mesh are from its viewer, in the world's space and the view's units.
#include "../lib/closest.wgsl"
#include "descent.wgsl"
#include "view.wgsl"

// By squared distance. The children are bounded along three directions of the world that follow the node's own. That
// loses nothing unless the matrix shears the node.
fn keysFromViewer(view: PartView, node: MeshNode) -> vec4i {
  let offset = settled(node.centre - view.anchor);
  let halfAxes = settledColumns(view.linear * halfAxesOf(node));
  let frame = frameAlong(halfAxes);
  let spans = spansOf(node, transpose(halfAxes) * frame);
  let centre = settled(view.linear * offset + view.shift) * frame;
  let blur = 4 * blurWithin(view, abs(offset) + 0.5 * sumOf(node.size));
  var squares = vec4f(0);
#for axis in 0..3
  {
    let gaps = abs(spans.middles[$axis] + centre[$axis]) - (spans.reaches[$axis] + blur);
    let doubled = gaps + abs(gaps);
    squares += doubled * doubled;
  }
#end
  return keysOf(0.25 * squares, node.lo[0] <= node.hi[0]);
}

// The distance, and how far off it may be.
fn gapToFace(view: PartView, face: Face) -> vec2f {
  let blur = blurWithin(view, reachOfCorners(fromAnchor(view, face.corners)));
  let scale = unitScale(blur * (1 / ROUNDING_SLACK));
  let corners = settledColumns(seenCorners(view, face.corners) * scale);
  let way = corners * closestWeights(corners);
  return vec2f(sqrt(dot(way, way) + 1e-30) * inverseOfScale(scale), blur);
}
