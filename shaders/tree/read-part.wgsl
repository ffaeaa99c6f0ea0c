// Reads a part from the kernel's `matrices` and `meshIndex`.
#include "../lib/matrix.wgsl"
#include "part.wgsl"

fn meshQuad(at: u32) -> vec4u { return meshes[at]; }

fn meshIndexOf(part: u32) -> u32 {
  if meshIndexGiven() { return meshIndex[meshIndexAt(part)]; }
  return part;
}

fn matrixOfPart(part: u32) -> CheckedMatrix {
  let at = matricesAt(part);
  return checkedMatrix(
#for k in 0 4 8 12
    vec4u(matrices[at + $k], matrices[at + $k + 1], matrices[at + $k + 2], matrices[at + $k + 3]),
#end
    params.ignoreLastRow != 0u,
  );
}
