// Sums and products rounded upward, whichever way the device rounds. Results that float32 holds exactly
// are left alone, so boxes on a grid still touch exactly after a transform.
#include "float.wgsl"

const INFINITY_KEY = i32(INFINITY_BITS);

fn fromOrderKeys(keys: vec3i) -> vec3f {
  return bitcast<vec3f>(select(vec3u(keys), vec3u(-keys) | vec3u(SIGN_BIT), keys < vec3i(0)));
}

// The key of an upper bound on the true value of one rounded operation.
fn keysAbove(rounded: vec3f) -> vec3i {
  let tiny = bitcast<i32>(TINY_LENGTH);
  let keys = min(orderKeys(rounded), vec3i(INFINITY_KEY - 1)) + 1;
  return select(keys, vec3i(bitcast<i32>(2 * TINY_LENGTH)), abs(keys) < vec3i(tiny));
}

// Multiplies by 2^power the numbers, none of them zero or subnormal, that the keys stand for. What
// overflows becomes infinite.
fn keysTimesPowerOfTwo(keys: vec3i, power: u32) -> vec3i {
  let magnitude = vec3i(min(vec3u(abs(keys)) + (power << 23u), vec3u(INFINITY_BITS)));
  return select(magnitude, -magnitude, keys < vec3i(0));
}

fn exponentsOf(v: vec3f) -> vec3i { return vec3i(magnitudeBits(bitcast<vec3u>(v)) >> vec3u(23)); }
fn areZero(v: vec3f) -> vec3<bool> { return magnitudeBits(bitcast<vec3u>(v)) == vec3u(0); }

// For each number, the highest e for which it is a multiple of 2^e. It is huge for zero, and hugely
// negative for a subnormal, which may be flushed.
fn lowestPlaces(v: vec3f) -> vec3i {
  let digits = bitcast<vec3i>(v) | vec3i(0x800000);
  let place = exponentsOf(v) + exponentsOf(vec3f(digits & -digits)) - (150 + 127);
  return select(select(place, vec3i(-1000), exponentsOf(v) == vec3i(0)), vec3i(2000), areZero(v));
}

// Whether float32 holds every multiple of 2^place up to this magnitude. A sum of such multiples is then
// exact in any order.
fn holdsMultiples(place: vec3i, magnitude: vec3f) -> vec3<bool> {
  return place >= max(exponentsOf(magnitude) - 150, vec3i(-126));
}

// An upper bound on a + b. It is Infinity if the sum overflows either way.
fn addUp(a: vec3f, b: vec3f) -> vec3f {
  let x = settled(a);
  let y = settled(b);
  let sum = x + y;
  let exact = holdsMultiples(min(lowestPlaces(x), lowestPlaces(y)), sum);
  let overflows = abs(shrunk(x) + shrunk(y)) >= vec3f(LARGEST_FLOAT * SHRINK);
  let keys = select(keysAbove(sum), orderKeys(sum), exact);
  return fromOrderKeys(select(keys, vec3i(INFINITY_KEY), overflows & !areZero(x) & !areZero(y)));
}

// |v|, but so large that ROUNDING_SLACK of it covers the flushing of a subnormal. Zero stays zero.
fn errorMagnitudes(v: vec3f) -> vec3f {
  let bits = magnitudeBits(bitcast<vec3u>(v));
  return bitcast<vec3f>(select(max(bits, vec3u(bitcast<u32>(0x1p-104f))), bits, bits == vec3u(0)));
}

fn errorColumns(m: mat3x3f) -> mat3x3f {
  return mat3x3f(errorMagnitudes(m[0]), errorMagnitudes(m[1]), errorMagnitudes(m[2]));
}

// Flips the sign bit, which leaves subnormals and infinities intact.
fn negated(v: vec3f) -> vec3f { return bitcast<vec3f>(bitcast<vec3u>(v) ^ vec3u(SIGN_BIT)); }
