// Some of a mesh's triangles, in its own space, as they were at one moment.
import { Matrix4, Mesh, SkinnedMesh } from 'three/webgpu';
import { LARGEST_COORDINATE } from '../../arguments/meshes.js';
import { isSkinned } from '../objects.js';
import { type Drawn, type DrawnRange, drawnTriangles, drawnVertices } from '../overlaps/drawn-vertices.js';
import { posedPositions } from '../overlaps/pose.js';
import { type RoundedMesh, roundMesh } from '../overlaps/rounding.js';
import { areEqual } from './stamps.js';

export interface FaceRange extends DrawnRange {
  materialIndex: number;
}

export interface Faces {
  ranges: FaceRange[];
  /** The geometry's vertex for each of the surface's. */
  vertices: Uint32Array;
  drawn: Drawn;
}

/** What a tree is built on. Surfaces with the same one share that tree, and refit it. */
export interface Basis {
  positions: Float64Array;
  indices: Uint32Array;
}

export interface Surface {
  faces: Faces;
  /** A stand-in for the mesh, which stays in this pose. */
  posed: Mesh;
  positions: Float64Array;
  rounded: RoundedMesh;
  basis: Basis;
  /** For each triangle of the basis, which of the drawn ones it is. */
  triangles: Uint32Array;
}

/** An edit that moves a vertex by this share of the mesh's size may have spoilt its tree. A pose keeps neighbours together. */
const LARGEST_REFIT = 1 / 32;

export function readFaces(posed: Mesh, ranges: FaceRange[]): Faces {
  const { vertices } = drawnVertices(posed.geometry, ranges);
  return { ranges, vertices, drawn: drawnTriangles(posed, ranges, vertices) };
}

export function standInFor(mesh: Mesh, isPosed: boolean): Mesh {
  const plain = {
    geometry: mesh.geometry,
    morphTargetInfluences: isPosed ? mesh.morphTargetInfluences?.slice() : undefined,
  };
  if (!isPosed || !isSkinned(mesh)) return Object.assign(Object.create(Mesh.prototype), plain);
  const { bones, boneInverses } = mesh.skeleton;
  return Object.assign(Object.create(SkinnedMesh.prototype), plain, {
    isSkinnedMesh: true,
    bindMatrix: mesh.bindMatrix.clone(),
    bindMatrixInverse: mesh.bindMatrixInverse.clone(),
    skeleton: {
      bones: bones.map((bone) => ({ matrixWorld: bone?.matrixWorld.clone() ?? new Matrix4() })),
      boneInverses: boneInverses.map((inverse) => inverse.clone()),
    },
  });
}

/** Keeps what still serves of the `earlier` one. */
export function readSurface(posed: Mesh, faces: Faces, earlier: Surface | undefined, isEdited: boolean): Surface {
  const positions = posedPositions(posed, 0, faces.vertices);
  const { indices, triangles } = keepProperTriangles(positions, faces.drawn.indices);
  const own = { faces, posed, triangles };
  const isAlike = earlier?.positions.length === positions.length && areEqual(earlier.basis.indices, indices);
  if (isAlike && areEqual(earlier.positions, positions)) return { ...earlier, ...own };
  const rounded = roundMesh(positions);
  const reach = LARGEST_REFIT * (rounded.sides[0] + rounded.sides[1] + rounded.sides[2]);
  const refits =
    isAlike && (!isEdited || earlier.basis.positions.every((was, at) => Math.abs(positions[at] - was) <= reach));
  return { ...own, positions, rounded, basis: refits ? earlier.basis : { positions, indices } };
}

/** Leaves out the triangles that `Raycaster` never hits: those with no area, or with a corner that is not finite. Such corners are moved. */
function keepProperTriangles(positions: Float64Array, all: Uint32Array) {
  const indices = new Uint32Array(all.length);
  const triangles = new Uint32Array(all.length / 3);
  const isBad = (at: number) =>
    !(Math.abs(positions[at]) + Math.abs(positions[at + 1]) + Math.abs(positions[at + 2]) <= LARGEST_COORDINATE / 2);
  let count = 0;
  for (let at = 0; at < all.length; at += 3) {
    const a = 3 * all[at];
    const b = 3 * all[at + 1];
    const c = 3 * all[at + 2];
    if (isBad(a) || isBad(b) || isBad(c) || areInLine(positions, a, b, c)) continue;
    for (let k = 0; k < 3; k++) indices[3 * count + k] = all[at + k];
    triangles[count++] = at / 3;
  }
  const good = count > 0 ? positions.slice(3 * indices[0], 3 * indices[0] + 3) : [0, 0, 0];
  for (let at = 0; at < positions.length; at += 3) if (isBad(at)) positions.set(good, at);
  return { indices: indices.subarray(0, 3 * count), triangles: triangles.subarray(0, count) };
}

function areInLine(p: Float64Array, a: number, b: number, c: number): boolean {
  for (let i = 0; i < 3; i++) {
    const j = (i + 1) % 3;
    if ((p[b + i] - p[a + i]) * (p[c + j] - p[a + j]) !== (p[b + j] - p[a + j]) * (p[c + i] - p[a + i])) return false;
  }
  return true;
}
