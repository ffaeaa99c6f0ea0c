// Sums and products rounded upward. Results that float32 holds exactly are left alone, so boxes on
// a grid still touch exactly after a transform.
#include "float.wgsl"

fn fromOrderKeys(keys: vec3i) -> vec3f {
  return bitcast<vec3f>(select(vec3u(keys), vec3u(-keys) | vec3u(SIGN_BIT), keys < vec3i(0)));
}

// The key of an upper bound on the true value of one rounded operation.
fn keysAbove(rounded: vec3f) -> vec3i {
  let tiny = bitcast<i32>(TINY_LENGTH);
  let keys = min(orderKeys(rounded), vec3i(i32(INFINITY_BITS) - 1)) + 1;
  return select(keys, vec3i(bitcast<i32>(2 * TINY_LENGTH)), abs(keys) < vec3i(tiny));
}

fn exponentsOf(v: vec3f) -> vec3i { return vec3i(magnitudeBits(bitcast<vec3u>(v)) >> vec3u(23)); }
fn areZero(v: vec3f) -> vec3<bool> { return magnitudeBits(bitcast<vec3u>(v)) == vec3u(0); }
fn areOrdinary(v: vec3f) -> vec3<bool> {
  return (exponentsOf(v) > vec3i(27)) & (exponentsOf(v) < vec3i(255));
}
fn endInZeros(v: vec3f, bits: vec3u) -> vec3<bool> {
  return (bitcast<vec3u>(v) & ((vec3u(1) << bits) - 1u)) == vec3u(0);
}

// Whether each term is a whole multiple of the last place of the sum.
fn fitLastPlace(term: vec3f, sum: vec3f) -> vec3<bool> {
  let shift = vec3u(clamp(exponentsOf(sum) - exponentsOf(term), vec3i(0), vec3i(24)));
  return areZero(term) | (areOrdinary(term) & (shift < vec3u(24)) & endInZeros(term, shift));
}

fn addUp(a: vec3f, b: vec3f) -> vec3f {
  let sum = a + b;
  let exact = fitLastPlace(a, sum) & fitLastPlace(b, sum) & (exponentsOf(sum) < vec3i(255));
  return fromOrderKeys(select(keysAbove(sum), orderKeys(sum), exact));
}

fn multiplyUp(a: vec3f, b: vec3f) -> vec3f {
  let subnormal = (exponentsOf(a) == vec3i(0)) | (exponentsOf(b) == vec3i(0));
  let product = select(a * b, atLeastNormal(a) * atLeastNormal(b), subnormal);
  let short = endInZeros(a, vec3u(23)) | endInZeros(b, vec3u(23))
    | (endInZeros(a, vec3u(12)) & endInZeros(b, vec3u(12)));
  let keys = select(keysAbove(product), orderKeys(product), short & !subnormal & areOrdinary(product));
  return fromOrderKeys(select(keys, vec3i(0), areZero(a) | areZero(b)));
}

// An upper bound on |v| that survives flushing.
fn atLeastNormal(v: vec3f) -> vec3f { return max(abs(v), vec3f(0x1p-126f)); }

// Flips the sign bit, which leaves subnormals and infinities intact.
fn negated(v: vec3f) -> vec3f { return bitcast<vec3f>(bitcast<vec3u>(v) ^ vec3u(SIGN_BIT)); }
