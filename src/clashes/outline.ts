import type { TriangleMesh } from '../arguments/meshes.js';
import { boxAround, type MeshBox, type SnugBox, snugBoxAround } from '../math/mesh-box.js';
import { type Enclosure, enclosureOf, pointsOfShells } from '../math/shells.js';

/** What the host knows of a mesh that has triangles. Each function reads them all, once. */
export interface Outline extends MeshBox {
  snugBox(): SnugBox;
  enclosure(): Enclosure;
  shellPoints(): number[][];
}

export function outlineOf(mesh: TriangleMesh): Outline {
  const box = boxAround(mesh);
  let [snugBox, enclosure, points]: [SnugBox?, Enclosure?, number[][]?] = [];
  return {
    ...box,
    snugBox: () => (snugBox ??= snugBoxAround(mesh, box)),
    enclosure: () => (enclosure ??= enclosureOf(mesh, box)),
    shellPoints: () => (points ??= pointsOfShells(mesh)),
  };
}

/** The same, without holding on to the triangles. */
export function settled({ center, half, snugBox, enclosure, shellPoints }: Outline): Outline {
  const known = { box: snugBox(), enclosure: enclosure(), points: shellPoints() };
  return { center, half, snugBox: () => known.box, enclosure: () => known.enclosure, shellPoints: () => known.points };
}
