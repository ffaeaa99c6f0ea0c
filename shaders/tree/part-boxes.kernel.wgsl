// Writes the OBB of one part: its mesh's box under its matrix.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/obb.wgsl"
#include "read-part.wgsl"

struct Params { meshCount: u32, ignoreLastRow: Flag }
@count var<uniform> objectCount: u32;
@span var<storage> matrices: array<u32>;
@span var<storage> meshIndex: array<u32>;
@span var<storage> sides: array<u32>;
@bind var<storage> meshes: array<vec4u>;
@bind var<storage, read_write> boxes: array<PackedObb>;
@bind var<storage, read_write> report: Report;

const LAST_SIDE = 2u;

fn boxOfPart(part: u32) -> PackedObb {
  let invalid = PackedObb(NAN_BITS, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  let index = meshIndexOf(part);
  if index == $FREE_SLOTu { return emptyObb(); }
  let mesh = readMesh(0, select(0u, index, index < params.meshCount));
  if index >= params.meshCount || mesh.serial == 0u || (sidesGiven() && sides[sidesAt(part)] > LAST_SIDE) {
    reportFlag(STATUS_BAD_INDEX);
    return invalid;
  }
  let given = matrixOfPart(part);
  if !given.valid { return invalid; }
  let box = boxOfMesh(mesh);
  if box.isEmpty { return emptyObb(); }
  // Queries need room to add a few lengths.
  let cube = cubeAround(box);
  let reach = dwarfedColumns(linearPart(given.matrix)) * dwarfed(abs(cube.xyz) + cube.w);
  if largestOf(reach) >= DWARFED_LIMIT * 0x1p-8f { return invalid; }
  return storeObb(transformObb(Obb(box.anchor, box.axes), given.matrix));
}

fn main(part: u32) {
  if part < objectCount() { boxes[part] = boxOfPart(part); }
}
