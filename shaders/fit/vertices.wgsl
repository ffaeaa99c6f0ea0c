// Reads one of the kernel's `positions` in any supported `format`, through its `indices` if there are any.
#include "../lib/float.wgsl"
#include "meshes.wgsl"
// Takes only float32 without indices, and is faster for it.
#option PLAIN: flag
// Vertices that a hot loop takes in one turn.
#option UNROLL: number
#export VertexFormat

// `normalisedOne` is the integer that stands for 1, or 0 if the format is not normalised.
struct VertexFormat { vertexCount: u32, componentBytes: u32, isFloat: u32, isSigned: u32, normalisedOne: u32, indexBytes: u32 }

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
  let bytes = byte + vec3u(0, 1, 2) * format.componentBytes;
  let words = vec3u(positions[bytes.x / 4u], positions[bytes.y / 4u], positions[bytes.z / 4u]);
  let spare = vec3u(32u - 8u * format.componentBytes);
  let atTop = (words >> ((bytes % 4u) * 8u)) << spare;
  if format.isFloat != 0u { return decodeHalves(atTop >> spare); }
  let value = vec3f(select(vec3i(atTop >> spare), vec3i(atTop) >> spare, format.isSigned != 0u));
  if format.normalisedOne == 0u { return bitcast<vec3u>(value); }
  let one = f32(format.normalisedOne);
  return bitcast<vec3u>(select(value / one, sign(value), abs(value) >= vec3f(one)));
}

fn readVertex(element: u32, baseVertex: i32) -> Vertex {
  var vertex = element;
#if !$PLAIN
  if format.indexBytes != 0u {
    let byte = indicesAt(element);
    let restart = 0xffffffffu >> (32u - 8u * format.indexBytes);
    let index = (indices[byte / 4u] >> ((byte % 4u) * 8u)) & restart;
    vertex = index + u32(baseVertex);
    if vertex >= format.vertexCount || index >= SIGN_BIT { return Vertex(vec3f(0), false, false, index != restart); }
  }
#end
  let byte = positionsAt(vertex);
  var bits = vec3u(positions[byte / 4u], positions[byte / 4u + 1u], positions[byte / 4u + 2u]);
#if !$PLAIN
  if format.componentBytes < 4u { bits = decodeNarrow(byte); }
#end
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
