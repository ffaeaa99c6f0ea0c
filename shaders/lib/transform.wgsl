// Volumes under an affine matrix, rounded outward so that they hold the exact image. A result that
// overflows comes back with a non-finite number where its kind allows none.
#include "../kinds/all.wgsl"
#include "dop-directions.wgsl"
#include "round.wgsl"
#include "frame.wgsl"
#include "dop-reach.wgsl"

fn linearPart(m: mat4x3f) -> mat3x3f { return mat3x3f(m[0], m[1], m[2]); }
fn absolute(m: mat3x3f) -> mat3x3f {
  return mat3x3f(atLeastNormal(m[0]), atLeastNormal(m[1]), atLeastNormal(m[2]));
}

// An upper bound on m * p over a box (Arvo, 1990), as bits: Infinity where the box is unbounded that
// way, NaN where the bound overflows.
fn highestImage(m: mat4x3f, box: Aabb) -> vec3u {
  var columns = linearPart(m);
  var lo = bitcast<vec3u>(box.lo);
  var hi = bitcast<vec3u>(box.hi);
  var sum = vec3f(0);
  var unbounded = vec3(false);
  var overflowed = vec3(false);
  for (var k = 0; k < 3; k++) {
    let bound = select(lo.xxx, hi.xxx, orderKeys(columns[0]) > vec3i(0));
    let term = multiplyUp(columns[0], bitcast<vec3f>(select(vec3u(0), bound, areFinite(bound))));
    sum = addUp(sum, term);
    unbounded |= !areFinite(bound) & !areZero(columns[0]);
    overflowed |= !areFinite(bitcast<vec3u>(sum));
    sum = clampToFinite(sum);
    columns = cycled(columns);
    lo = lo.yzx;
    hi = hi.yzx;
  }
  // The translation comes last: far from the origin, it is the only coarse step.
  let bits = bitcast<vec3u>(addUp(sum, m[3]));
  return select(select(bits, vec3u(NAN_BITS), overflowed | !areFinite(bits)), vec3u(INFINITY_BITS), unbounded);
}

fn transformAabb(box: Aabb, m: mat4x3f) -> Aabb {
  let opposite = mat4x3f(negated(m[0]), negated(m[1]), negated(m[2]), negated(m[3]));
  let lo = fromOrderKeys(-orderKeys(bitcast<vec3f>(highestImage(opposite, box))));
  return Aabb(lo, bitcast<vec3f>(highestImage(m, box)));
}

struct RoundedPoint { position: vec3f, error: vec3f }

fn transformPoint(point: vec3f, m: mat4x3f) -> RoundedPoint {
  let box = transformAabb(Aabb(point, point), m);
  if !isBounded(box) { return RoundedPoint(select(box.lo, box.hi, areFinite(bitcast<vec3u>(box.lo))), vec3f(0)); }
  let middle = 0.5 * box.lo + 0.5 * box.hi;
  return RoundedPoint(middle, max(addUp(box.hi, -middle), addUp(middle, negated(box.lo))));
}

// An upper bound on how far m stretches any length, within 3%: the largest row sum of (MᵀM)⁸ bounds
// its largest eigenvalue.
fn largestStretch(m: mat3x3f) -> f32 {
  let scale = unitScale(largestOf(max(abs(m[0]), max(abs(m[1]), abs(m[2])))));
  var power = transpose(m * scale) * (m * scale);
  for (var i = 0; i < 3; i++) { power = power * power; }
  let rowSum = max(largestOf(halfSpan(power)), 1);
  return sqrt(sqrt(sqrt(sqrt(rowSum)))) * (1 + 2 * ROUNDING_SLACK) * inverseOfScale(scale);
}

fn transformSphere(sphere: Sphere, m: mat4x3f) -> Sphere {
  let centre = transformPoint(sphere.centre, m);
  let stretched = multiplyUp(vec3f(sphere.radius), vec3f(largestStretch(linearPart(m))));
  let drift = directionAndLength(centre.error).w * (1 + ROUNDING_SLACK);
  return Sphere(centre.position, addUp(stretched, vec3f(drift)).x);
}

// Below this volume of the unit directions, padding along them would be out of all proportion.
const NEARLY_SINGULAR = 0x1p-9f;

// The half-axes grow until the box holds its exact image, wherever rounding has moved that.
fn transformObb(box: Obb, m: mat4x3f) -> Obb {
  let centre = transformPoint(box.centre, m);
  var axes = linearPart(m) * box.axes;
  if !(allFinite(axes[0]) & allFinite(axes[1]) & allFinite(axes[2])) { return Obb(centre.position, axes); }
  let rounding = halfSpan((absolute(linearPart(m)) * absolute(box.axes)) * (0.5 * ROUNDING_SLACK));
  var error = centre.error + rounding + TINY_LENGTH;
  var units = mat3x3f(
    directionAndLength(axes[0]).xyz,
    directionAndLength(axes[1]).xyz,
    directionAndLength(axes[2]).xyz,
  );
  if abs(determinant(units)) < NEARLY_SINGULAR {
    error += sumOf(halfSpan(axes * ROUNDING_SLACK));
    units = frameAlong(axes);
    let extents = extentsIn(units, axes);
    axes = mat3x3f(units[0] * extents.x, units[1] * extents.y, units[2] * extents.z);
  }
  // The error box in the coordinates of the unit directions, by Cramer's rule.
  let gain = 1.01 / abs(determinant(units));
  let normals = mat3x3f(cross(units[1], units[2]), cross(units[2], units[0]), cross(units[0], units[1]));
  let padding = ((error + largestOf(error) * (2 * ROUNDING_SLACK * gain)) * absolute(normals)) * gain;
  return Obb(centre.position, axes + mat3x3f(units[0] * padding.x, units[1] * padding.y, units[2] * padding.z));
}

// One group of the new k-DOP's slabs: the tighter of what the old slabs and the new AABB allow.
fn transformSlabs(dop: Dop, m: mat4x3f, directions: mat3x3f, byBox: Aabb) -> Aabb {
  let linear = linearPart(m);
  let spread = absolute(linear) * vec3f(sumOf(atLeastNormal(dopMagnitude(dop)) * ROUNDING_SLACK));
  let slack = 2 * (spread * absolute(directions)) + TINY_LENGTH;
  // Past this the products in dopReach could overflow.
  if !isBounded(dop.axes) | !isBounded(byBox) | !allFinite(slack) | any(slack > vec3f(1e30)) { return byBox; }
  var pulledBack = transpose(linear) * directions;
  var above = vec3f(0);
  var below = vec3f(0);
  for (var k = 0; k < 3; k++) {
    above = vec3f(above.yz, dopReach(dop, pulledBack[0]));
    below = vec3f(below.yz, dopReach(dop, -pulledBack[0]));
    pulledBack = cycled(pulledBack);
  }
  let shift = slabsOfBox(Aabb(m[3], m[3]), directions);
  // Slabs that are infinite though the AABB is not give no bound.
  let hi = select(byBox.hi, addUp(above + slack, shift.hi), areFinite(bitcast<vec3u>(above)));
  let lo = select(byBox.lo, -addUp(below + slack, -shift.lo), areFinite(bitcast<vec3u>(below)));
  let newLo = max(orderKeys(lo), orderKeys(byBox.lo));
  return Aabb(fromOrderKeys(newLo), fromOrderKeys(max(newLo, min(orderKeys(hi), orderKeys(byBox.hi)))));
}

fn slabsOfBox(box: Aabb, directions: mat3x3f) -> Aabb {
  let rows = transpose(directions);
  return transformAabb(box, mat4x3f(rows[0], rows[1], rows[2], vec3f(0)));
}

fn transformDop(dop: Dop, m: mat4x3f) -> Dop {
  let box = transformAabb(dop.axes, m);
  var result = Dop(dop.k, box, Aabb(), Aabb(), Aabb(), Aabb());
  if slabsState(box) == VOLUME_INVALID { return result; }
  // A loop, not five calls, because shader compilers inline everything.
  for (var group = 0; group < 5; group++) {
    var directions = WORLD_AXES;
    switch group {
      case 1: { directions = DOP_DIAGONAL; }
      case 2: { directions = DOP_CORNERS; }
      case 3: { directions = DOP_SUMS; }
      case 4: { directions = DOP_DIFFERENCES; }
      default: {}
    }
    if group > 0 && !select(hasEdges(dop.k), hasCorners(dop.k), group < 3) { continue; }
    let slabs = transformSlabs(dop, m, directions, slabsOfBox(result.axes, directions));
    switch group {
      case 1: { result.diagonal = slabs; }
      case 2: { result.corners = slabs; }
      case 3: { result.sums = slabs; }
      case 4: { result.differences = slabs; }
      default: { result.axes = slabs; }
    }
  }
  return result;
}
