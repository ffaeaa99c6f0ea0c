// A tree of parts is one of OBBs, whose copies of its volumes are followed by a record for each part, in the order of their ids.
#include "../meshes/view.wgsl"
#include "layout.wgsl"
#export PART_QUADS

const OBB_QUADS = 3u;
// The rows of its matrix, a cube around its mesh, and then the mesh's index and serial, its side, and -1 if it mirrors.
const PART_QUADS = 5u;

// Among the copies.
fn quadOfPart(id: u32, bucketRoom: u32) -> u32 { return OBB_QUADS * BUCKET * bucketRoom + PART_QUADS * id; }
