// Writes the volume of one vertex, edge or triangle of a mesh, from its corners in one frame or two.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "slab-volume.wgsl"
#include "vertex-format.wgsl"

struct Params { corners: u32, decodeError: f32 }
@count var<uniform> elementCount: u32;
@bind var<uniform> format: VertexFormat;
@byteSpan var<storage> positions: array<u32>;
@byteSpan var<storage> nextPositions: array<u32>;
@byteSpan var<storage> indices: array<u32>;
@span var<storage, read_write> output: array<u32>;
@bind var<storage, read_write> report: Report;

#for span in positions nextPositions
fn vertexIn_$span(byte: u32) -> vec3f {
  let bytes = componentsAt(byte);
  var bits = vec3u($span[bytes.x / 4u], $span[bytes.y / 4u], $span[bytes.z / 4u]);
  if format.componentBytes < 4u { bits = decodeNarrow(bits, bytes); }
  return bitcast<vec3f>(bits);
}
#end

#if $Shape == Triangle
var<private> triangle: Triangle;

fn take(corner: vec3f) { triangle = Triangle(triangle[1], triangle[2], corner); }

// A vertex or an edge is a triangle that repeats its last corner.
fn elementVolume() -> Triangle {
  for (var corner = params.corners; corner < 3u; corner++) { take(triangle[2]); }
  return triangle;
}
#else
var<private> groups = array(NOWHERE, NOWHERE, NOWHERE, NOWHERE, NOWHERE);

fn take(corner: vec3f) {
  groups[0] = unite(groups[0], boundsOfPoint(corner));
#if $Shape == Dop
  let p = settled(corner * 0.25);
  groups[1] = unite(groups[1], boundsOfPoint(p * DOP_DIAGONAL));
  groups[2] = unite(groups[2], boundsOfPoint(p * DOP_CORNERS));
  groups[3] = unite(groups[3], boundsOfPoint(p.xxy + p.yzz));
  groups[4] = unite(groups[4], boundsOfPoint(p.xxy - p.yzz));
#end
}

fn readSlabs(mesh: u32, group: u32) -> Aabb { return aabbOf(groups[group]); }
fn elementVolume() -> $Shape { return fittedVolume(0); }
#end

fn main(element: u32) {
  if element >= elementCount() { return; }
  if element == 0u { reportWritten(elementCount()); }
  var inRange = true;
  var finite = true;
  for (var corner = 0u; corner < params.corners; corner++) {
    let index = indexAtByte(indicesAt(element) + corner * format.indexBytes);
    inRange &= index < format.vertexCount;
    let vertex = select(0u, index, inRange);
    let position = vertexIn_positions(positionsAt(vertex));
    finite &= allFinite(position);
    take(position);
    if nextPositionsGiven() {
      let next = vertexIn_nextPositions(nextPositionsAt(vertex));
      finite &= allFinite(next);
      take(next);
    }
  }
  let words = store$Kind(elementVolume());
  if inRange & finite & isSolid$Kind(words) {
    writeVolume(element, words);
    return;
  }
  writeInvalidVolume(element);
  reportInvalid(element);
  if !inRange { reportFlag(STATUS_BAD_INDEX); }
}
