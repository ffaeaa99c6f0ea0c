// Writes one part's record into a tree.
#include "../gpu/each-thread.wgsl"
#include "read-part.wgsl"

struct Params { meshCount: u32, ignoreLastRow: Flag, bucketRoom: u32 }
@count var<uniform> objectCount: u32;
@span var<storage> matrices: array<u32>;
@span var<storage> meshIndex: array<u32>;
@span var<storage> sides: array<u32>;
@bind var<storage> meshes: array<vec4u>;
@bind var<storage, read_write> copies: array<vec4u>;

fn main(part: u32) {
  if part >= objectCount() { return; }
  let at = quadOfPart(part, params.bucketRoom);
  let index = meshIndexOf(part);
  if index >= params.meshCount {
    copies[at + 4u] = vec4u($FREE_SLOTu);
    return;
  }
  let mesh = readMesh(0, index);
  let matrix = matrixOfPart(part).matrix;
  let rows = transpose(matrix);
#for k in 0..3
  copies[at + $k] = bitcast<vec4u>(rows[$k]);
#end
  copies[at + 3u] = bitcast<vec4u>(cubeAround(boxOfMesh(mesh)));
  var side = 0u;
  if sidesGiven() { side = sides[sidesAt(part)]; }
  // A part that is flat to within rounding is not mirrored.
  let units = mat3x3f(directionAndLength(matrix[0]).xyz, directionAndLength(matrix[1]).xyz, directionAndLength(matrix[2]).xyz);
  copies[at + 4u] = vec4u(index, mesh.serial, side, bitcast<u32>(select(1f, -1f, signedVolume(units) < -ROUNDING_SLACK)));
}
