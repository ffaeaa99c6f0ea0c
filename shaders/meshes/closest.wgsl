// How far the nodes and faces of a placed mesh are from its viewer, in the world's space and the view's units.
#include "../lib/closest.wgsl"
#include "descent.wgsl"
#include "view.wgsl"

// By squared distance. The children are bounded along three directions of the world that follow the node's own. That
// loses nothing unless the matrix shears the node.
fn keysFromViewer(view: PartView, node: MeshNode) -> vec4i {
  let offset = settled(node.centre - view.anchor);
  let halfAxes = settledColumns(view.linear * scaledColumns(node.frame, 0.5 * node.size));
  let frame = frameAlong(halfAxes);
  let toFrame = transpose(halfAxes) * frame;
  let centre = settled(view.linear * offset + view.shift) * frame;
  let blur = 4 * blurWithin(view, abs(offset) + 0.5 * sumOf(node.size));
  let middles = (node.lo + node.hi - mat3x4f(vec4f(1), vec4f(1), vec4f(1))) * toFrame;
  let reaches = (node.hi - node.lo) * magnitudesOfColumns(toFrame);
  var squares = vec4f(0);
#for axis in 0..3
  {
    let gaps = abs(middles[$axis] + centre[$axis]) - (reaches[$axis] + blur);
    let doubled = gaps + abs(gaps);
    squares += doubled * doubled;
  }
#end
  return keysOf(0.25 * squares, node.lo[0] <= node.hi[0]);
}

// The distance, and how far off it may be.
fn gapToFace(view: PartView, face: Face) -> vec2f {
  let way = offsetToTriangle(seenCorners(view, face.corners));
  return vec2f(directionAndLength(way).w, blurWithin(view, reachOfCorners(fromAnchor(view, face.corners))));
}
