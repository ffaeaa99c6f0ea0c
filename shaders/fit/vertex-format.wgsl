// Decodes positions and indices by the kernel's `format`.
#include "../lib/float.wgsl"
#export VertexFormat

// `normalisedOne` is the integer that stands for 1, or 0 if the format is not normalised.
struct VertexFormat { vertexCount: u32, componentBytes: u32, isFloat: u32, isSigned: u32, normalisedOne: u32, indexBytes: u32 }

fn decodeHalves(bits: vec3u) -> vec3u {
  let exponent = (bits >> vec3u(10)) & vec3u(31);
  let fraction = bits & vec3u(1023);
  let normal = ((exponent + 112u) << vec3u(23)) | (fraction << vec3u(13));
  let small = bitcast<vec3u>(vec3f(fraction) * 0x1p-24f);
  let magnitude = select(select(normal, small, exponent == vec3u(0)), vec3u(NAN_BITS), exponent == vec3u(31));
  return magnitude | ((bits >> vec3u(15)) << vec3u(31));
}

// Where each component of the vertex that starts at a byte lies.
fn componentsAt(byte: u32) -> vec3u { return byte + vec3u(0, 1, 2) * format.componentBytes; }

// `words` are those that hold the components at `bytes`.
fn decodeNarrow(words: vec3u, bytes: vec3u) -> vec3u {
  let spare = vec3u(32u - 8u * format.componentBytes);
  let atTop = (words >> ((bytes % 4u) * 8u)) << spare;
  if format.isFloat != 0u { return decodeHalves(atTop >> spare); }
  let value = vec3f(select(vec3i(atTop >> spare), vec3i(atTop) >> spare, format.isSigned != 0u));
  if format.normalisedOne == 0u { return bitcast<vec3u>(value); }
  let one = f32(format.normalisedOne);
  return bitcast<vec3u>(select(value / one, sign(value), abs(value) >= vec3f(one)));
}

// The highest index ends a strip.
fn restartIndex() -> u32 { return 0xffffffffu >> (32u - 8u * format.indexBytes); }
fn indexAtByte(byte: u32) -> u32 { return (indices[byte / 4u] >> ((byte % 4u) * 8u)) & restartIndex(); }
