// The triangles of a scene's parts, and the way back from one of them to the object that drew it.
import { Matrix4, type Object3D, Vector3 } from 'three/webgpu';
import type { TriangleMesh } from '../../arguments/meshes.js';
import { FREE_SLOT } from '../../constants.js';
import type { Vector } from '../../math/vector.js';
import type { Drawn } from './drawn-vertices.js';
import type { Gathered, GatheredMesh } from './gather.js';
import type { Parts } from './rounding.js';

/** One of the two triangles that show a clash. A buried part has none: only its object is given, and a point. */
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

/** The triangles of a mesh's shapes, and all of their corners as indices into its positions. */
export function trianglesOf({ shapes }: GatheredMesh): { drawn: Drawn[]; indices: Uint32Array } {
  const drawn = shapes.map((shape) => shape.triangles());
  const indices = new Uint32Array(drawn.reduce((sum, each) => sum + each.indices.length, 0));
  let [at, firstVertex] = [0, 0];
  for (const [k, { indices: own }] of drawn.entries()) {
    for (let corner = 0; corner < own.length; corner++) indices[at++] = firstVertex + own[corner];
    firstVertex += shapes[k].positions.length / 3;
  }
  return { drawn, indices };
}

/** Call this before any `await`, so that the triangles are those of the moment when the parts were gathered. */
export function collectTriangles(gathered: Gathered, { meshes: positions, boundsIndex, worldMatrices }: Parts) {
  const triangles = gathered.meshes.map(trianglesOf);
  const meshes: Required<TriangleMesh>[] = triangles.map(({ indices }, k) => ({ positions: positions[k], indices }));

  function describe(part: number, triangle: number, point: Vector): ClashTriangle {
    if (triangle === FREE_SLOT) {
      const at = () => new Vector3().fromArray(point);
      return { ...gathered.parts[part].part, faceIndex: null, corners: [at(), at(), at()] };
    }
    const mesh = boundsIndex[part];
    const { drawn, indices } = triangles[mesh];
    const matrix = new Matrix4().fromArray(worldMatrices, 16 * part);
    const corner = (k: number) =>
      new Vector3().fromArray(positions[mesh], 3 * indices[3 * triangle + k]).applyMatrix4(matrix);
    let [piece, inPiece] = [0, triangle];
    while (3 * inPiece >= drawn[piece].indices.length) inPiece -= drawn[piece++].indices.length / 3;
    const { object, instance } = gathered.parts[part].pieces[piece];
    return {
      object,
      ...(instance !== undefined && { instance }),
      ...drawn[piece].nameOf(inPiece),
      corners: [corner(0), corner(1), corner(2)],
    };
  }

  return { meshes, describe };
}
