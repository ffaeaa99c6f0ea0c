import type { MeshRange } from './mesh-table.js';

/** Puts meshes of packed xyz positions one after another, and says where each lies. */
export function joinMeshes(meshes: readonly Float32Array[]): { data: Float32Array; ranges: MeshRange[] } {
  const data = new Float32Array(meshes.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  const ranges = meshes.map((mesh) => {
    data.set(mesh, at);
    at += mesh.length;
    return { first: (at - mesh.length) / 3, count: mesh.length / 3 };
  });
  return { data, ranges };
}
