// Where a ray first meets each shape: `stepsTo` gives the steps, or MISSED. Rounding only ever errs toward a hit.
#include "../kinds/overlap.wgsl"
#include "beam.wgsl"

fn stepsToBounds(beam: Beam, bounds: Bounds) -> f32 {
  let crossing = crossBounds(beam.slabs, bounds);
  return select(MISSED, crossing.enter, crossing.meets);
}

fn stepsToAabb(beam: Beam, box: Aabb) -> f32 { return stepsToBounds(beam, boundsOfAabb(box)); }
fn stepsToPoint(beam: Beam, point: Point) -> f32 { return stepsToBounds(beam, boundsOfPoint(point)); }

// Steps times a scale that brings the whole shape within 2 of the ray's origin. `enter` and `exit` are those of the
// shape padded for rounding. `likely` is where the ray enters the shape itself, unless it comes at so shallow an angle that
// only `enter` is sure to be early enough.
struct Passage { enter: f32, exit: f32, likely: f32 }

const SHALLOW = 0x1p-8f;

fn stepsOfPassage(beam: Beam, passage: Passage, scale: f32) -> f32 {
  let steps = clamp(vec3f(passage.enter, passage.exit, min(passage.likely, passage.exit)), vec3f(-3), vec3f(3)) * inverseOfScale(scale);
  let hits = (passage.enter <= passage.exit) & (steps.x <= beam.slabs.last) & (steps.y >= beam.notBefore);
  return select(MISSED, select(min(max(steps.z, steps.x), beam.slabs.last), beam.slabs.first, steps.x <= beam.slabs.first), hits);
}

fn stepsToSphere(beam: Beam, sphere: Sphere) -> f32 {
  let offset = offsetBetween(beam.origin, sphere.centre);
  let scale = unitScale(largestOf(abs(offset)) + shrunkScalar(sphere.radius) + TINY_LENGTH);
  let centre = settled(offset * scale);
  let radius = settledScalar(shrunkScalar(sphere.radius) * scale);
  let speedSquared = max(dot(beam.direction, beam.direction), 1);
  let nearest = settledScalar(dot(centre, beam.direction) / speedSquared);
  let aside = directionAndLength(settled(centre - beam.direction * nearest)).w;
  let padded = settledScalar(radius + (sumOf(abs(centre)) + radius) * (2 * ROUNDING_SLACK) + 1e-8);
  if aside > padded { return MISSED; }
  let radii = vec3f(padded, max(radius, aside), 0);
  let halves = sqrt(max(settled(radii - aside) * (radii + aside) / speedSquared, vec3f(1e-30)));
  let likely = nearest - select(halves.y, halves.x, halves.y < radius * SHALLOW);
  return stepsOfPassage(beam, Passage(nearest - halves.x, nearest + halves.x, likely), scale);
}

// The mixes of `corners`, grown by `axes`: a triangle or a box, scaled as for a Passage. `edges` are of any length under 2.
struct Polytope { corners: mat3x3f, axes: mat3x3f, edges: mat3x3f }

// Narrows a passage to the slab that holds the shape along each of the first `count` of 15 axes: the normals of its
// faces, of each edge with each of the world's axes, and those axes themselves. Any axis is a fair witness.
fn clipToPolytope(given: Passage, direction: vec3f, shape: Polytope, count: u32) -> Passage {
  let extent = max(abs(shape.corners[0]), max(abs(shape.corners[1]), abs(shape.corners[2]))) + halfSpan(shape.axes);
  var passage = given;
  var edges = shape.edges;
  var step = 0u;
  loop {
    if step == 12u { edges = WORLD_AXES; }
    let world = vec3f(vec3u(step / 3u) == vec3u(1, 2, 3));
    let normal = unitOrZero(normalTo(unitOrZero(edges[0]), select(world, edges[1], step % 12u < 3u)));
    let axis = settled(select(normal, -normal, dot(normal, direction) < 0));
    let heights = axis * shape.corners;
    let reach = reachOf(axis, shape.axes);
    let slack = dot(abs(axis), extent) * (1.5 * ROUNDING_SLACK) + 1e-8;
    let rate = max(dot(axis, direction), 1e-9);
    let lowest = smallestOf(heights) - reach;
    let steps = settled(vec3f(lowest - slack, largestOf(heights) + reach + slack, lowest)) / rate;
    passage = Passage(max(passage.enter, steps.x), min(passage.exit, steps.y), max(passage.likely, select(steps.z, steps.x, rate < SHALLOW)));
    edges = cycled(edges);
    step++;
    continuing { break if step == count || passage.enter > passage.exit; }
  }
  return passage;
}

fn stepsToObb(beam: Beam, box: Obb) -> f32 {
  let offset = offsetBetween(beam.origin, box.centre);
  let axes = shrunkColumns(box.axes);
  let scale = unitScale(largestOf(abs(offset) + halfSpan(axes)) + TINY_LENGTH);
  let centre = settled(offset * scale);
  let edges = settledColumns(axes * unitScale(largestEntry(axes)));
  let shape = Polytope(mat3x3f(centre, centre, centre), settledColumns(axes * scale), edges);
  return stepsOfPassage(beam, clipToPolytope(Passage(-3, 3, -3), beam.direction, shape, select(15u, 3u, isWellShaped(edges))), scale);
}

// The most by which the edge functions may misplace a hit that they are sure of.
const PLACING_ERROR = 0x1p-14f;
// Stands for the steps to a triangle that only the padded test can give.
const UNSURE = -LARGEST_FLOAT;

// The edge functions of Woop, Benthin and Wald (2013), with a bound on their error. They settle all but the rays that pass
// near an edge, lie nearly in the plane or end near it.
fn quickStepsToTriangle(beam: Beam, triangle: Triangle) -> f32 {
  let offsets = cornersAbout(triangle, beam.origin);
  let scale = unitScale(largestEntry(offsets) + TINY_LENGTH);
  let corners = settledColumns(offsets * scale);
  let x = settled(beam.shear[0] * corners);
  let y = settled(beam.shear[1] * corners);
  let z = settled(beam.shear[2] * corners);
  let areas = settled(cross(x, y));
  let error = sumOf(abs(x) + abs(y)) * (3 * ROUNDING_SLACK) + 1e-10;
  let isOutside = (smallestOf(areas) < -error) & (largestOf(areas) > error);
  let area = sumOf(abs(areas));
  let isInside = (smallestOf(abs(areas)) > error) & (6 * error * (largestOf(z) - smallestOf(z)) < PLACING_ERROR * area);
  let steps = settledScalar(z.x + dot(abs(areas), settled(z - z.x)) / max(area, 1e-20)) * inverseOfScale(scale);
  let within = min(steps - beam.slabs.first, beam.slabs.last - steps);
  let isSure = isOutside | (isInside & (abs(within) > PLACING_ERROR * inverseOfScale(scale)));
  return select(UNSURE, select(steps, MISSED, isOutside | (within < 0)), isSure);
}

// Against the triangle padded for rounding, so that no ray slips between two.
fn paddedStepsToTriangle(beam: Beam, triangle: Triangle) -> f32 {
  // The bounds stand for the last three axes, and give triangles in one upright plane the very same distance.
  let box = crossBounds(beam.slabs, boundsOfTriangle(triangle));
  if !box.meets { return MISSED; }
  let offsets = cornersAbout(triangle, beam.origin);
  let scale = unitScale(largestEntry(offsets) + TINY_LENGTH);
  let corners = settledColumns(offsets * scale);
  let edges = edgesOf(corners);
  let shape = Polytope(corners, mat3x3f(), settledColumns(edges * unitScale(largestEntry(edges))));
  let ends = settled(vec3f(box.enter, box.exit, 0) * scale);
  let passage = Passage(ends.x - abs(ends.x) * ROUNDING_SLACK, ends.y + abs(ends.y) * ROUNDING_SLACK, ends.x);
  let steps = stepsOfPassage(beam, clipToPolytope(passage, beam.direction, shape, 12), scale);
  return select(max(min(steps, box.exit), box.enter), MISSED, steps == MISSED);
}

fn stepsToTriangle(beam: Beam, triangle: Triangle) -> f32 {
  let steps = quickStepsToTriangle(beam, triangle);
  if steps == UNSURE { return paddedStepsToTriangle(beam, triangle); }
  return steps;
}

// The weights of the second and third corners, at the point of the triangle that is closest to the hit.
fn barycentricsAt(beam: Beam, triangle: Triangle, steps: f32) -> vec2f {
  let hit = beam.direction * steps;
  let corners = settledColumns(cornersAbout(triangle, beam.origin) - mat3x3f(hit, hit, hit));
  return abs(closestWeights(settledColumns(corners * unitScale(largestEntry(corners)))).yz);
}

// From a shrunk offset.
fn pointAt(origin: vec3f, offset: vec3f) -> vec3f { return settled(shrunk(origin) + offset) * (1 / SHRINK); }

fn pointOnTriangle(triangle: Triangle, barycentrics: vec2f) -> vec3f {
  return pointAt(triangle[0], cornersAbout(triangle, triangle[0]) * vec3f(0, barycentrics));
}

// Narrows a passage, in plain steps from 0 on, to three half-spaces. Each lies `gaps` ahead, and nears at `rates`.
fn clipToHalfSpaces(passage: Passage, gaps: vec3f, errors: vec3f, rates: vec3f) -> Passage {
  let speeds = max(abs(rates), vec3f(0x1p-120f));
  let padded = settled(gaps - errors);
  let steps = settled(min(abs(padded), speeds * FARTHEST)) / speeds;
  let enters = select(vec3f(0), select(vec3f(MISSED), steps, rates > vec3f(0)), padded > vec3f(0));
  let exits = select(vec3f(FARTHEST), steps * (1 + ROUNDING_SLACK), (padded <= vec3f(0)) & (rates < vec3f(0)));
  let likely = select(enters, settled(clamp(gaps, vec3f(0), speeds * FARTHEST)) / speeds, rates > vec3f(SHALLOW));
  return Passage(max(passage.enter, largestOf(enters)), min(passage.exit, smallestOf(exits)), max(passage.likely, largestOf(likely)));
}

// `steps` are those at which the passage starts.
fn clipToSlabs(passage: Passage, beam: Beam, steps: f32, slabs: Aabb, normals: mat3x3f, rateError: f32) -> Passage {
  let origin = shrunk(beam.origin);
  let coarse = coarsePart(origin);
  let fine = settled(origin - coarse);
  let rates = settled(beam.direction * normals);
  let moved = settled(fine * normals + rates * steps);
  let below = settled(shrunkKeys(orderKeys(slabs.lo), vec3i(0)) - settled(coarse * normals));
  let above = settled(settled(coarse * normals) - shrunkKeys(orderKeys(slabs.hi), vec3i(0)));
  let error = sumOf(abs(fine)) * ROUNDING_SLACK + settledScalar(abs(steps) * ROUNDING_SLACK) * sumOf(abs(beam.direction)) + TINY_LENGTH;
  let rising = clipToHalfSpaces(passage, below - moved, abs(below) * ROUNDING_SLACK + error, rateError + rates);
  return clipToHalfSpaces(rising, above + moved, abs(above) * ROUNDING_SLACK + error, rateError - rates);
}

fn stepsToDop(beam: Beam, dop: Dop) -> f32 {
  let box = crossBounds(beam.slabs, boundsOfDop(dop));
  if !box.meets { return MISSED; }
  let spare = (abs(box.enter) + abs(box.exit)) * ROUNDING_SLACK;
  var passage = Passage(0, max(box.exit - box.enter, 0) + spare, 0);
  // Two terms add up with one rounding, but three may cancel. Those that add up exactly keep a parallel ray parallel.
  let places = lowestPlaces(beam.direction);
  let size = sumOf(abs(beam.direction));
  let isExact = holdsMultiples(vec3i(min(places.x, min(places.y, places.z))), vec3f(size)).x;
  let rateError = select(size * (0.5 * ROUNDING_SLACK), 0f, isExact);
  if hasCorners(dop.k) {
    passage = clipToSlabs(passage, beam, box.enter, dop.diagonal, DOP_DIAGONAL, rateError);
    passage = clipToSlabs(passage, beam, box.enter, dop.corners, DOP_CORNERS, rateError);
  }
  if hasEdges(dop.k) {
    passage = clipToSlabs(passage, beam, box.enter, dop.sums, DOP_SUMS, 0);
    passage = clipToSlabs(passage, beam, box.enter, dop.differences, DOP_DIFFERENCES, 0);
  }
  let further = select(clamp(passage.likely, min(passage.enter, passage.exit), passage.exit), 0f, passage.enter == 0);
  return select(MISSED, min(box.enter + further, beam.slabs.last), passage.enter <= passage.exit);
}
