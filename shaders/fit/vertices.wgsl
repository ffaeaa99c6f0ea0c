// Reads a position in any supported format, through the index buffer if there is one.
// The PLAIN variant takes only float32 without indices, and is faster for it.
#include "../lib/float.wgsl"
#include "meshes.wgsl"

@bind var<storage> positions: array<u32>;
@param positionsOffset: u32;
@param positionsStride: u32;
@param vertexCount: u32;
@param componentBytes: u32;
@param isFloat: u32;
@param isSigned: u32;
// The integer that stands for 1, or 0 if the format is not normalised.
@param normalisedOne: u32;
@bind var<storage> indices: array<u32>;
@param indicesOffset: u32;
@param indicesStride: u32;
@param indexBytes: u32;

// `bad` tells an invalid vertex from the harmless end of a strip.
struct Vertex { position: vec3f, usable: bool, bad: bool, outOfRange: bool }

fn decodeHalves(bits: vec3u) -> vec3u {
  let exponent = (bits >> vec3u(10)) & vec3u(31);
  let fraction = bits & vec3u(1023);
  let normal = ((exponent + 112u) << vec3u(23)) | (fraction << vec3u(13));
  let small = bitcast<vec3u>(vec3f(fraction) * 0x1p-24f);
  let magnitude = select(select(normal, small, exponent == vec3u(0)), vec3u(NAN_BITS), exponent == vec3u(31));
  return magnitude | ((bits >> vec3u(15)) << vec3u(31));
}

fn decodeNarrow(byte: u32) -> vec3u {
  let bytes = byte + vec3u(0, 1, 2) * params.componentBytes;
  let words = vec3u(positions[bytes.x / 4u], positions[bytes.y / 4u], positions[bytes.z / 4u]);
  let spare = vec3u(32u - 8u * params.componentBytes);
  let atTop = (words >> ((bytes % 4u) * 8u)) << spare;
  if params.isFloat != 0u { return decodeHalves(atTop >> spare); }
  let value = vec3f(select(vec3i(atTop >> spare), vec3i(atTop) >> spare, params.isSigned != 0u));
  if params.normalisedOne == 0u { return bitcast<vec3u>(value); }
  let one = f32(params.normalisedOne);
  return bitcast<vec3u>(select(value / one, sign(value), abs(value) >= vec3f(one)));
}

fn readVertex(element: u32, baseVertex: i32) -> Vertex {
  var vertex = element;
  if !$PLAIN && params.indexBytes != 0u {
    let byte = params.indicesOffset + element * params.indicesStride;
    let restart = 0xffffffffu >> (32u - 8u * params.indexBytes);
    let index = (indices[byte / 4u] >> ((byte % 4u) * 8u)) & restart;
    vertex = index + u32(baseVertex);
    if vertex >= params.vertexCount || index >= SIGN_BIT { return Vertex(vec3f(0), false, false, index != restart); }
  }
  let byte = params.positionsOffset + vertex * params.positionsStride;
  var bits: vec3u;
  if $PLAIN || params.componentBytes == 4u {
    bits = vec3u(positions[byte / 4u], positions[byte / 4u + 1u], positions[byte / 4u + 2u]);
  } else {
    bits = decodeNarrow(byte);
  }
  let finite = all(areFinite(bits));
  return Vertex(bitcast<vec3f>(bits), finite, !finite, false);
}

// The run's first usable vertex, if it has one.
fn firstUsable(run: Run) -> Vertex {
  var vertex: Vertex;
  var element = run.start;
  loop {
    vertex = vertexOr(vec3f(0), run, element);
    element += run.step;
    continuing { break if vertex.usable || element >= run.end; }
  }
  return vertex;
}

// Puts a stand-in for a vertex that is unusable or past the run's end, so that hot loops need no branch:
// seeing a vertex twice changes no extreme.
fn vertexOr(standIn: vec3f, run: Run, element: u32) -> Vertex {
  var vertex = readVertex(min(element, run.end - 1u), run.baseVertex);
  vertex.usable &= element < run.end;
  vertex.position = bitcast<vec3f>(select(bitcast<vec3u>(standIn), bitcast<vec3u>(vertex.position), vertex.usable));
  return vertex;
}
