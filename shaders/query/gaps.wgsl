// How far a point is from each shape: `gapTo` gives the shrunk distance, which is 0 inside.
#include "../kinds/overlap.wgsl"
#include "beam.wgsl"
#include "dop-gap.wgsl"

// For parts that are not negative, at any magnitude.
fn lengthOfParts(parts: vec3f) -> f32 {
  let scale = unitScale(largestOf(parts));
  let scaled = settled(parts * scale);
  let square = dot(scaled, scaled);
  return min(select(0f, sqrt(max(square, 1e-30)), square > 0) * inverseOfScale(scale), FARTHEST);
}

// From a shrunk point, which rounding may have moved by `blur` on each axis.
fn gapToBounds(spot: vec3f, bounds: Bounds, blur: f32) -> f32 {
  let outside = max(shrunkKeys(bounds.lo, vec3i(0)) - spot, spot - shrunkKeys(bounds.hi, vec3i(0)));
  return lengthOfParts(max(outside - blur, vec3f(0)));
}

fn spotOf(point: vec3f) -> vec3f { return shrunkKeys(orderKeys(point), vec3i(0)); }

fn gapToAabb(point: vec3f, box: Aabb) -> f32 { return gapToBounds(spotOf(point), boundsOfAabb(box), 0); }
fn gapToDop(point: vec3f, dop: Dop) -> f32 { return max(lengthOfParts(abs(wayToDop(spotOf(point), dop))), gapToAabb(point, dop.axes)); }
fn gapToPoint(point: vec3f, other: Point) -> f32 { return gapToAabb(point, Aabb(other, other)); }

// Rounding must not give a point that is inside a distance.
fn beyondRounding(gap: f32, size: f32) -> f32 { return select(gap, 0f, gap <= size * (4 * ROUNDING_SLACK)); }

// A gap's error must not take it past maxDistance.
fn withinMaxDistance(gap: f32, error: f32, range: Range) -> f32 {
  let farthest = stepsOf(range.most, range);
  return select(gap, min(gap, farthest), gap - error <= farthest);
}

fn gapToSphere(point: vec3f, sphere: Sphere) -> f32 {
  let radius = shrunkScalar(sphere.radius);
  return beyondRounding(lengthOfParts(abs(offsetBetween(point, sphere.centre))) - radius, 0.25 * radius);
}

fn gapToTriangle(point: vec3f, triangle: Triangle) -> f32 {
  let corners = cornersAbout(triangle, point);
  return beyondRounding(lengthOfParts(abs(offsetToTriangle(corners))), 0.25 * largestEntry(corners));
}

// A box with square corners is dealt with axis by axis. Any other holds the point, or is closest on one of its faces.
fn gapToObb(point: vec3f, box: Obb) -> f32 {
  let given = offsetBetween(box.centre, point);
  let size = largestOf(halfSpan(shrunkColumns(box.axes)));
  let scale = unitScale(largestOf(abs(given)) + size + TINY_LENGTH);
  let offset = settled(given * scale);
  var axes = settledColumns(shrunkColumns(box.axes) * scale);
  var rest = offset;
  var isSquare = true;
  var isInside = true;
  for (var k = 0; k < 3; k++) {
    rest = settled(rest + axes[0] * (shareAlong(-offset, axes[0], 1) - shareAlong(offset, axes[0], 1)));
    isSquare &= abs(dot(unitOrZero(axes[0]), unitOrZero(axes[1]))) <= ROUNDING_SLACK;
    let normal = unitOrZero(normalTo(unitOrZero(axes[0]), unitOrZero(axes[1])));
    isInside &= abs(dot(normal, offset)) + 2 * ROUNDING_SLACK < abs(dot(normal, axes[2]));
    axes = cycled(axes);
  }
  var least = select(select(FARTHEST, lengthOfParts(abs(rest)), isSquare), 0f, isInside);
  // Each face is two triangles.
  for (var face = select(0u, 12u, isSquare | isInside); face < 12u; face++) {
    let middle = settled(axes[2] * select(1f, -1f, face % 2u == 0u) - offset);
    let corner = (axes[0] + axes[1]) * select(1f, -1f, face < 6u);
    let diagonal = axes[0] - axes[1];
    least = min(least, lengthOfParts(abs(offsetToTriangle(settledColumns(mat3x3f(middle + corner, middle + diagonal, middle - diagonal))))));
    axes = cycled(axes);
  }
  return beyondRounding(min(least * inverseOfScale(scale), FARTHEST), size);
}
