// A quick lower bound on the distance from a box or a triangle to the nodes and faces of another mesh. Slabs along
// directions in the world are carried into that mesh's space by the transpose of its matrix. No inverse is needed, so
// the matrix may shear, mirror or flatten.
#include "../lib/frame.wgsl"

// Three slabs at right angles. A point p of the mesh is `p * directions - middle` from their middles.
struct Slabs { directions: mat3x3f, middle: vec3f, reach: vec3f }
// Slabs along the mesh's axes and along the shape's own.
struct Probe { alongMesh: Slabs, alongShape: Slabs, marginSquared: f32 }
// A mesh's matrix, and a frame along its axes.
struct Placement { matrix: mat3x3f, frame: mat3x3f }

// The shape is the mixes of `corners`, grown by `axes`. No length is over 1, so the slack is a constant.
fn slabsAround(corners: mat3x3f, axes: mat3x3f, frame: mat3x3f, matrix: mat3x3f) -> Slabs {
  let heights = transpose(frame) * corners;
  let lo = min(heights[0], min(heights[1], heights[2]));
  let hi = max(heights[0], max(heights[1], heights[2]));
  return Slabs(transpose(matrix) * frame, 0.5 * (lo + hi), 0.5 * (hi - lo) + extentsIn(frame, axes) + 4 * ROUNDING_SLACK);
}

fn probeOf(corners: mat3x3f, axes: mat3x3f, frame: mat3x3f, mesh: Placement, margin: f32) -> Probe {
  return Probe(
    slabsAround(corners, axes, mesh.frame, mesh.matrix),
    slabsAround(corners, axes, frame, mesh.matrix),
    // A frame is only nearly orthonormal.
    4 * margin * margin * (1 + 32 * ROUNDING_SLACK),
  );
}

// Four times the square of the distance, given the gap on each axis. The sum with abs() is quicker than max().
fn fourSquares(gaps: vec3f) -> f32 {
  let doubled = gaps + abs(gaps);
  return dot(doubled, doubled);
}

fn gapsToBox(slabs: Slabs, centre: vec3f, half: vec3f) -> vec3f {
  return abs(centre * slabs.directions - slabs.middle) - (half * magnitudesOfColumns(slabs.directions) + slabs.reach);
}

fn gapsToTriangle(slabs: Slabs, corners: mat3x3f) -> vec3f {
  let a = corners[0] * slabs.directions;
  let b = corners[1] * slabs.directions;
  let c = corners[2] * slabs.directions;
  return max(min(a, min(b, c)) - slabs.middle, slabs.middle - max(a, max(b, c))) - slabs.reach;
}

fn mayReachBox(probe: Probe, lo: vec3f, hi: vec3f) -> bool {
  let centre = 0.5 * (lo + hi);
  let half = 0.5 * (hi - lo);
  return (fourSquares(gapsToBox(probe.alongMesh, centre, half)) <= probe.marginSquared)
    & (fourSquares(gapsToBox(probe.alongShape, centre, half)) <= probe.marginSquared);
}

fn mayReachTriangle(probe: Probe, corners: mat3x3f) -> bool {
  return (fourSquares(gapsToTriangle(probe.alongMesh, corners)) <= probe.marginSquared)
    & (fourSquares(gapsToTriangle(probe.alongShape, corners)) <= probe.marginSquared);
}
