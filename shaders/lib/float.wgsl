// Float helpers that work on bits, because a shader may assume that NaN and Infinity never occur
// and may flush subnormals.

const LARGEST_FLOAT = 0x1.fffffep127f;
const INFINITY_BITS = 0x7f800000u;
const NAN_BITS = 0x7fc00000u;
const SIGN_BIT = 0x80000000u;
// Far more than flushed subnormals can lose, and far less than any length that matters.
const TINY_LENGTH = 0x1p-100f;
// Sixteen roundings' worth of relative error.
const ROUNDING_SLACK = 0x1p-20f;

fn largestOf(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }
fn smallestOf(v: vec3f) -> f32 { return min(v.x, min(v.y, v.z)); }
fn sumOf(v: vec3f) -> f32 { return v.x + v.y + v.z; }

// Brings the next column to the front, so that a loop over columns indexes nothing by a variable.
fn cycled(m: mat3x3f) -> mat3x3f { return mat3x3f(m[1], m[2], m[0]); }

fn magnitudeBits(bits: vec3u) -> vec3u { return bits & vec3u(~SIGN_BIT); }
fn areFinite(bits: vec3u) -> vec3<bool> { return magnitudeBits(bits) < vec3u(INFINITY_BITS); }
fn allFinite(v: vec3f) -> bool { return all(areFinite(bitcast<vec3u>(v))); }

// Integers that order as the floats do, infinities and subnormals included, with -0 equal to 0.
fn orderKeys(v: vec3f) -> vec3i {
  let bits = bitcast<vec3i>(v);
  return select(bits, -(bits & vec3i(0x7fffffff)), bits < vec3i(0));
}

// Replaces each infinity with the largest float of its sign.
fn clampToFinite(v: vec3f) -> vec3f {
  let bits = bitcast<vec3u>(v);
  return bitcast<vec3f>(select(bits - 1u, bits, areFinite(bits)));
}

// The power of two that brings a magnitude to between 1 and 2. Scaling by it is exact.
fn unitScale(magnitude: f32) -> f32 {
  let exponent = clamp((bitcast<u32>(magnitude) >> 23u) & 0xffu, 1u, 253u);
  return bitcast<f32>((254u - exponent) << 23u);
}

fn inverseOfScale(powerOfTwo: f32) -> f32 {
  return bitcast<f32>((254u << 23u) - bitcast<u32>(powerOfTwo));
}

// The unit vector and the length of v, at any magnitude. Zero for a vector too short to point.
fn directionAndLength(v: vec3f) -> vec4f {
  let largest = largestOf(abs(v));
  if largest < 0x1p-120f { return vec4f(0); }
  let scale = unitScale(largest);
  let scaled = v * scale;
  return vec4f(normalize(scaled), length(scaled) * inverseOfScale(scale));
}
