// A ray made ready for tests, and its test against bounds. Tests work in steps: shrunk lengths along a direction whose
// largest component is from 1 to 2. Steps differ from the ray's own distances by a power of two, so nothing is lost.
#include "../kinds/all.wgsl"

struct Ray { origin: vec3f, tMin: f32, direction: vec3f, tMax: f32 }

// Steps and shrunk distances end at FARTHEST, so that sums of a few cannot overflow.
const FARTHEST = 0x1p125f;
const MISSED = LARGEST_FLOAT;

// The distances from `least` to `most`, and the power of two that turns them into steps.
struct Range { least: f32, most: f32, exponent: i32 }

// Anything larger than `most`, Infinity included, becomes that.
fn timesPowerOfTwo(value: f32, exponent: i32, most: f32) -> f32 {
  let bits = bitcast<u32>(value);
  let old = exponentsOf(vec3f(value)).x;
  let moved = u32(clamp(select(old + exponent, 255, old == 255), 0, 255));
  let magnitude = min((moved << 23u) | (bits & 0x7fffffu), bitcast<u32>(most));
  return bitcast<f32>(select(magnitude | (bits & SIGN_BIT), 0u, (old == 0) | (moved == 0u)));
}

fn stepsOf(distance: f32, range: Range) -> f32 { return timesPowerOfTwo(distance, range.exponent, FARTHEST); }

fn distanceOf(steps: f32, range: Range) -> f32 {
  let keys = orderKeys(vec3f(timesPowerOfTwo(steps, -range.exponent, LARGEST_FLOAT), range.least, range.most));
  return select(fromOrderKeys(vec3i(clamp(keys.x, keys.y, keys.z))).x, range.least, steps <= stepsOf(range.least, range));
}

// Only tMax may be infinite.
fn isValidRay(ray: Ray) -> bool {
  let tMax = magnitudesOf(vec3f(ray.tMax)).x;
  return allFinite(ray.origin) & allFinite(ray.direction) & allFinite(vec3f(ray.tMin)) & (tMax <= INFINITY_BITS);
}

fn canHit(ray: Ray) -> bool {
  let ends = orderKeys(vec3f(ray.tMin, ray.tMax, 0));
  return isValidRay(ray) & (ends.x <= ends.y);
}

// The shrunk numbers that keys stand for, with the signs in `flips` turned. Infinity becomes finite.
fn shrunkKeys(keys: vec3i, flips: vec3i) -> vec3f {
  return bitcast<vec3f>(max(abs(keys) - 0x2000000, vec3i(0)) | ((keys ^ flips) & vec3i(bitcast<i32>(SIGN_BIT))));
}

// What the test against bounds takes. Each axis is mirrored so that the ray rises along it. The ray covers `reach` in
// FARTHEST steps. On an axis where it does not move, that and `inverse` are zero, and `open` leaves its steps unlimited.
struct Slabs { flips: vec3i, start: vec3f, inverse: vec3f, reach: vec3f, open: vec3f, first: f32, last: f32 }

fn slabsFor(start: vec3f, direction: vec3f, first: f32, last: f32) -> Slabs {
  let flips = bitcast<vec3i>(direction) & vec3i(bitcast<i32>(SIGN_BIT));
  let moves = abs(direction) >= vec3f(0x1p-120f);
  let speed = select(vec3f(1), abs(direction), moves);
  let mirrored = bitcast<vec3f>(bitcast<vec3i>(start) ^ flips);
  let inverse = settled(select(vec3f(0), 1 / speed, moves));
  return Slabs(flips, mirrored, inverse, select(vec3f(0), speed * FARTHEST, moves), select(vec3f(FARTHEST), vec3f(0), moves), first, last);
}

// The steps at which a ray enters and leaves something. A close call meets it, or starts inside it.
struct Crossing { meets: bool, enter: f32, exit: f32 }

// After Ize (2013), but with no infinity.
fn crossBounds(slabs: Slabs, bounds: Bounds) -> Crossing {
  let falls = slabs.flips != vec3i(0);
  let near = shrunkKeys(select(bounds.lo, bounds.hi, falls), slabs.flips);
  let far = shrunkKeys(select(bounds.hi, bounds.lo, falls), slabs.flips);
  let toNear = settled(near - slabs.start);
  let toFar = settled(far - slabs.start);
  let enter = max(largestOf(max(toNear, -slabs.reach) * slabs.inverse - slabs.open), slabs.first);
  let exit = min(smallestOf(min(toFar, slabs.reach) * slabs.inverse + slabs.open), slabs.last);
  let reaches = all((toNear <= slabs.reach) & (toFar >= -slabs.reach));
  let meets = reaches & (enter - exit <= (abs(enter) + abs(exit)) * (0.75 * ROUNDING_SLACK));
  let startsInside = enter - slabs.first <= abs(enter) * (0.75 * ROUNDING_SLACK);
  return Crossing(meets, select(min(enter, slabs.last), slabs.first, startsInside), exit);
}

// `shear` takes an offset from the origin to two coordinates across the ray, and the steps along it. A shape that the ray
// has left by `notBefore` is missed.
struct Beam { origin: vec3f, direction: vec3f, shear: mat3x3f, slabs: Slabs, range: Range, notBefore: f32 }

// For a ray that can hit. One with no direction stays at step 0.
fn beamOf(ray: Ray) -> Beam {
  let sizes = abs(ray.direction);
  let moves = largestOf(sizes) >= 0x1p-126f;
  let scale = unitScale(largestOf(sizes));
  let direction = settled(select(vec3f(0), ray.direction * scale, moves));
  let range = Range(ray.tMin, ray.tMax, select(-400, 123 - exponentsOf(vec3f(scale)).x, moves));
  let last = select(0f, stepsOf(ray.tMax, range), moves);
  let slabs = slabsFor(shrunkKeys(orderKeys(ray.origin), vec3i(0)), direction, stepsOf(ray.tMin, range), last);

  let main = select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), sizes.y >= sizes.z), vec3f(1, 0, 0), sizes.x >= max(sizes.y, sizes.z));
  let along = settled(main * select(0f, 1 / select(1f, dot(direction, main), moves), moves));
  let across = mat3x3f(main.yzx - along * dot(direction, main.yzx), main.zxy - along * dot(direction, main.zxy), along);
  return Beam(ray.origin, direction, settledColumns(across * f32(moves)), slabs, range, slabs.first);
}
