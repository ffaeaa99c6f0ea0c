// The triangles of a scene's parts, and the way back from one of them to the object that drew it.
import { Matrix4, type Object3D, Vector3 } from 'three/webgpu';
import type { TriangleMesh } from '../../arguments/clashes.js';
import type { Drawn } from './drawn-vertices.js';
import type { PartListener, Parts } from './parts.js';
import type { Piece } from './pieces.js';

/** One of the two triangles that show a clash. */
export interface ClashTriangle {
  /** The mesh, line or points that draws it, which under `partOf` or in an `LOD` is not the part's own object. */
  object: Object3D;
  instance?: number;
  /** As `Raycaster` gives them: a mesh has a `faceIndex`, and a line or a point has an `index` instead. */
  faceIndex: number | null;
  index?: number;
  /** In the world. A segment or a point repeats its last corner. */
  corners: [Vector3, Vector3, Vector3];
}

/** Listens as parts are collected, so that the triangles are those of the same moment. */
export function createTriangleCollector() {
  const meshes: Required<TriangleMesh>[] = [];
  const drawnByMesh: Drawn[][] = [];
  const piecesByPart: Piece[][] = [];

  const listener: PartListener = {
    addMesh(positions, shapes) {
      const drawn = shapes.map((shape) => shape.triangles());
      const indices = new Uint32Array(drawn.reduce((sum, each) => sum + each.indices.length, 0));
      let [at, firstVertex] = [0, 0];
      for (const [k, { indices: own }] of drawn.entries()) {
        for (let corner = 0; corner < own.length; corner++) indices[at++] = firstVertex + own[corner];
        firstVertex += shapes[k].positions.length / 3;
      }
      meshes.push({ positions, indices });
      drawnByMesh.push(drawn);
    },
    addPart: (pieces) => piecesByPart.push(pieces),
  };

  function describe({ boundsIndex, matrices }: Parts, part: number, triangle: number): ClashTriangle {
    const { positions, indices } = meshes[boundsIndex[part]];
    const matrix = new Matrix4().fromArray(matrices, 16 * part);
    const corner = (k: number) =>
      new Vector3().fromArray(positions, 3 * indices[3 * triangle + k]).applyMatrix4(matrix);
    const drawn = drawnByMesh[boundsIndex[part]];
    let [piece, inPiece] = [0, triangle];
    while (3 * inPiece >= drawn[piece].indices.length) inPiece -= drawn[piece++].indices.length / 3;
    const { object, instance } = piecesByPart[part][piece];
    return {
      object,
      ...(instance !== undefined && { instance }),
      ...drawn[piece].nameOf(inPiece),
      corners: [corner(0), corner(1), corner(2)],
    };
  }

  return { listener, meshes, describe };
}
