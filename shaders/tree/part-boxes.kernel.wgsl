// Writes two OBBs for one part: its mesh's box under its matrix, and the one that the tree takes its bounds from.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/obb.wgsl"
#include "../meshes/extent.wgsl"
#include "read-part.wgsl"

struct Params { meshCount: u32, ignoreLastRow: Flag }
@count var<uniform> objectCount: u32;
@span var<storage> matrices: array<u32>;
@span var<storage> meshIndex: array<u32>;
@span var<storage> sides: array<u32>;
@bind var<storage> meshes: array<vec4u>;
@bind var<storage, read_write> boxes: array<array<PackedObb, 2>>;
@bind var<storage, read_write> report: Report;

const LAST_SIDE = 2u;
// An upright box stands for a part only if it saves this much area, since a tree may turn its frame to suit the part's own.
const UPRIGHT_SHARE = 0.85;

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

// Around the boxes two levels down, which is far tighter for a part that is not shaped like a box.
fn uprightBoxOf(mesh: Mesh, matrix: mat4x3f, own: Obb) -> Obb {
  let anchor = boxOfMesh(mesh).anchor;
  let directions = transpose(linearPart(matrix));
  let links = linksOfNode(mesh, 0);
  var extent = NO_EXTENT;
  for (var k = 0u; k < 4u; k++) {
    let link = pickedFrom(links, k);
    var node = readMeshNode(mesh, select(nodeOfLink(link), 0u, isLeafLink(link)));
    // A leaf counts by its own box in the root.
    node.lo[0] = select(node.lo[0], vec4f(2), vec4(isLeafLink(link)) & (vec4u(k) != vec4u(0, 1, 2, 3)));
    extent = withBoxesOf(extent, node, anchor, directions);
  }
  let centre = roundedImage(anchor, matrix);
  let span = halfSpan(own.axes);
  let middle = settled(centre.position + 0.5 * (extent.lo + extent.hi));
  let shift = settled(middle - centre.position);
  let padding = centre.error + magnitudesOfColumns(linearPart(matrix)) * vec3f(cubeAround(boxOfMesh(mesh)).w * (8 * ROUNDING_SLACK));
  let half = (max(extent.hi - shift, shift - extent.lo) + padding) * (1 + ROUNDING_SLACK);
  let scale = unitScale(largestOf(span));
  let isTighter = dot(half * scale, half.yzx * scale) < UPRIGHT_SHARE * dot(span * scale, span.yzx * scale);
  // Near the end of float32, the sums above say nothing.
  if isTighter & (largestOf(abs(own.centre)) < 0x1p124f) { return Obb(middle, scaledColumns(WORLD_AXES, half)); }
  return own;
}

fn main(part: u32) {
  if part >= objectCount() { return; }
  let own = boxOfPart(part);
  boxes[part] = array(own, own);
  if isSolidObb(own) { boxes[part][1] = storeObb(uprightBoxOf(readMesh(0, meshIndexOf(part)), matrixOfPart(part).matrix, loadObb(own))); }
}
