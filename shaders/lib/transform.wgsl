// Volumes under an affine matrix, rounded outward so that they hold the exact image. A result that
// overflows comes back with a NaN.
#include "../kinds/all.wgsl"
#include "dop-directions.wgsl"
#include "round.wgsl"
#include "frame.wgsl"
#include "dop-reach.wgsl"

fn linearPart(m: mat4x3f) -> mat3x3f { return mat3x3f(m[0], m[1], m[2]); }

// An upper bound on m * p over a box (Arvo, 1990), as bits: Infinity where the box is unbounded that
// way, NaN where the bound overflows.
fn highestImage(m: mat4x3f, box: Aabb) -> vec3u {
  var sum = vec3f(0);
  var magnitude = vec3f(0);
  var dwarfedMagnitude = vec3f(0);
  var place = vec3i(2000);
  var unbounded = vec3(false);
  let finite = Aabb(finiteOrZero(box.lo), finiteOrZero(box.hi));
#repeat k 3
  {
    let rising = bitcast<vec3i>(m[$k]) > vec3i(0);
    let bound = select(vec3f(finite.lo[$k]), vec3f(finite.hi[$k]), rising);
    sum += m[$k] * bound;
    magnitude += errorMagnitudes(m[$k]) * select(vec3f(errorMagnitudes(finite.lo)[$k]), vec3f(errorMagnitudes(finite.hi)[$k]), rising);
    dwarfedMagnitude += dwarfed(m[$k]) * dwarfed(bound);
    place = min(place, lowestPlaces(m[$k]) + select(vec3i(lowestPlaces(finite.lo)[$k]), vec3i(lowestPlaces(finite.hi)[$k]), rising));
    unbounded |= !areFinite(select(vec3u(bitcast<u32>(box.lo[$k])), vec3u(bitcast<u32>(box.hi[$k])), rising)) & !areZero(m[$k]);
  }
#end
  // Multiples of the largest float's last place can reach that float without overflowing.
  let overflows = dwarfedMagnitude >= select(vec3f(DWARFED_LIMIT), vec3f(0x1p-8f), place >= vec3i(104));
  let slack = select(magnitude * (0.625 * ROUNDING_SLACK) + TINY_LENGTH, vec3f(0), holdsMultiples(place, magnitude));
  // The translation comes last: far from the origin, it is the only coarse step.
  let bits = bitcast<vec3u>(addUp(sum + slack, m[3]));
  return select(select(bits, vec3u(NAN_BITS), overflows | !areFinite(bits)), vec3u(INFINITY_BITS), unbounded);
}

fn finiteOrZero(v: vec3f) -> vec3f {
  return bitcast<vec3f>(select(vec3u(0), bitcast<vec3u>(v), areFinite(bitcast<vec3u>(v))));
}

fn transformAabb(box: Aabb, m: mat4x3f) -> Aabb {
  let opposite = mat4x3f(negated(m[0]), negated(m[1]), negated(m[2]), negated(m[3]));
  let lo = fromOrderKeys(-orderKeys(bitcast<vec3f>(highestImage(opposite, box))));
  return Aabb(lo, bitcast<vec3f>(highestImage(m, box)));
}

// `error` bounds, on each axis, how far the exact image lies from `position`.
struct RoundedPoint { position: vec3f, error: vec3f, overflows: bool }

fn transformPoint(point: vec3f, m: mat4x3f) -> RoundedPoint {
  let linear = linearPart(m);
  let turned = settled(linear * point);
  let position = settled(turned + m[3]);
  // Far from the origin the translation is the only coarse step, so what it lost is measured.
  let lost = abs(settled(position - m[3]) - turned);
  let error = lost * (1 + ROUNDING_SLACK) + (absolute(linear) * errorMagnitudes(point)) * (0.625 * ROUNDING_SLACK);
  let overflows = largestOf(dwarfedColumns(linear) * dwarfed(point)) >= DWARFED_LIMIT
    || largestOf(abs(shrunk(turned) + shrunk(m[3]))) >= LARGEST_FLOAT * SHRINK;
  return RoundedPoint(position, error + TINY_LENGTH, overflows);
}

// An upper bound on how far m stretches any length, within 3%: the largest row sum of (MᵀM)⁸ bounds
// its largest eigenvalue. The entries of m must be under 4.
fn largestStretch(m: mat3x3f) -> f32 {
  var power = transpose(m) * m;
  for (var i = 0; i < 3; i++) { power = power * power; }
  let rowSum = max(largestOf(halfSpan(power)), 1);
  return inverseSqrt(inverseSqrt(inverseSqrt(inverseSqrt(rowSum)))) * (1 + 2 * ROUNDING_SLACK);
}

fn transformSphere(sphere: Sphere, m: mat4x3f) -> Sphere {
  let centre = transformPoint(sphere.centre, m);
  let scale = unitScale(largestEntry(linearPart(m)));
  let stretch = largestStretch(settledColumns(linearPart(m) * scale));
  let radius = errorMagnitudes(vec3f(sphere.radius));
  let unscale = vec3f(inverseOfScale(scale));
  let drift = directionAndLength(centre.error).w * (1 + ROUNDING_SLACK);
  let overflows = (dwarfed(radius) * dwarfed(unscale)).x * stretch >= DWARFED_LIMIT;
  let grown = addUp(settled(radius * unscale) * stretch, vec3f(drift));
  return Sphere(spoiltIf(centre.overflows | overflows, centre.position), grown.x);
}

// Below this volume of the unit directions, padding along them would be out of all proportion.
const NEARLY_SINGULAR = 0x1p-9f;

// The half-axes grow until the box holds its exact image, wherever rounding has moved that. They are
// worked on at a sixteenth of their length.
fn transformObb(box: Obb, m: mat4x3f) -> Obb {
  let centre = transformPoint(box.centre, m);
  let linear = linearPart(m);
  let longest = max(abs(box.axes[0]), max(abs(box.axes[1]), abs(box.axes[2])));
  let overflows = largestOf(dwarfedColumns(linear) * dwarfed(longest)) >= DWARFED_LIMIT;
  var axes = shrunkColumns(settledColumns(linear * box.axes));
  let rounding = absolute(linear) * halfSpan(settledColumns(absolute(box.axes) * (0.5 * ROUNDING_SLACK)));
  var error = (centre.error + rounding) * SHRINK;
  var units = mat3x3f(
    directionAndLength(axes[0]).xyz,
    directionAndLength(axes[1]).xyz,
    directionAndLength(axes[2]).xyz,
  );
  if abs(signedVolume(units)) < NEARLY_SINGULAR {
    error += sumOf(halfSpan(axes)) * (2 * ROUNDING_SLACK);
    units = frameAlong(axes);
    axes = scaledColumns(units, extentsIn(units, axes));
  }
  // The error box in the coordinates of the unit directions, by Cramer's rule.
  let normals = mat3x3f(cross(units[1], units[2]), cross(units[2], units[0]), cross(units[0], units[1]));
  let gain = 1.01 / abs(dot(units[0], normals[0]));
  let padding = ((error + largestOf(error) * (2 * ROUNDING_SLACK * gain)) * magnitudesOfColumns(normals)) * gain;
  let padded = settledColumns(axes + scaledColumns(units, padding));
  let tooLong = largestEntry(padded) >= LARGEST_FLOAT * SHRINK;
  return Obb(spoiltIf(centre.overflows | overflows | tooLong, centre.position), padded * (1 / SHRINK));
}

// The slabs, cut down to what their k-DOP's AABB allows, so that none is infinite.
fn slabsWithin(slabs: Aabb, limit: f32) -> Aabb {
  let most = vec3i(bitcast<i32>(limit));
  return Aabb(fromOrderKeys(clamp(orderKeys(slabs.lo), -most, most)), fromOrderKeys(clamp(orderKeys(slabs.hi), -most, most)));
}

// One group of the new k-DOP's slabs: the tighter of what the old slabs and the new AABB allow.
fn transformSlabs(given: Dop, m: mat4x3f, directions: mat3x3f, byBox: Aabb) -> Aabb {
  let linear = linearPart(m);
  // Past this the products in dopReach could overflow.
  let tooLarge = max(largestOf(dopMagnitude(given)), 1) * SHRINK >= 1e30 / max(largestEntry(linear) * SHRINK, 1);
  if !isBounded(given.axes) | !isBounded(byBox) | tooLarge { return byBox; }
  let reach = sumOf(dopMagnitude(given)) + TINY_LENGTH;
  let dop = Dop(
    given.k,
    given.axes,
    slabsWithin(given.diagonal, 2 * reach),
    slabsWithin(given.corners, 2 * reach),
    slabsWithin(given.sums, 2 * reach),
    slabsWithin(given.differences, 2 * reach),
  );
  let slack = ((absolute(linear) * vec3f(reach)) * magnitudesOfColumns(directions)) * (2 * ROUNDING_SLACK) + TINY_LENGTH;
  var pulledBack = transpose(linear) * directions;
  var above = vec3f(0);
  var below = vec3f(0);
  for (var k = 0; k < 3; k++) {
    above = vec3f(above.yz, dopReach(dop, pulledBack[0]));
    below = vec3f(below.yz, dopReach(dop, -pulledBack[0]));
    pulledBack = cycled(pulledBack);
  }
  let shift = slabsOfBox(Aabb(m[3], m[3]), directions);
  let hi = addUp(above + slack, shift.hi);
  let lo = negated(addUp(below + slack, negated(shift.lo)));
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
