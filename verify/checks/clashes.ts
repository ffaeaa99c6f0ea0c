// Judges the answers of findClashes by the CPU reference. Each function throws at the first thing that is wrong.

import type { Clashes, ClashOptions, TriangleMesh, Volume } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { triangleCountOf } from '../../src/arguments/clashes.js';
import { placedTriangle } from '../../src/cpu/clashes.js';
import { lengthOf, xyz } from '../../src/math/vector.js';
import { fail } from './common.js';

export interface ClashScene extends ClashOptions {
  meshes: readonly TriangleMesh[];
  matrices: Float32Array;
}

const CLASH_TOLERANCE = 3e-5;

/** Every witness holds, and no pair that was left out clashes. */
export function checkClashes(found: Clashes, scene: ClashScene): void {
  checkWitnesses(found, scene);
  checkNoneClash(pairsLeftOut(found.pairs, scene), scene);
}

export function checkWitnesses({ pairs, triangles }: Clashes, scene: ClashScene): void {
  if (triangles.length !== pairs.length) fail(`${pairs.length} parts have ${triangles.length} triangles`);
  const witnessAt = (at: number) => {
    const { mesh, matrix } = partOf(scene, pairs[at]);
    if (!(triangles[at] < triangleCountOf(mesh))) fail(`part ${pairs[at]} has no triangle ${triangles[at]}`);
    return placedTriangle(mesh, triangles[at], matrix);
  };
  for (let at = 0; at < pairs.length; at += 2)
    checkWitness(scene, [pairs[at], pairs[at + 1]], witnessAt(at), witnessAt(at + 1));
}

/** Two triangles in the world are within the margin of each other, give or take the tolerance of their parts. */
export function checkWitness(scene: ClashScene, [i, j]: number[], a: Volume, b: Volume): void {
  const { margin = 0 } = scene;
  const tolerance = CLASH_TOLERANCE * (sizeOfPart(scene, i) + sizeOfPart(scene, j) + margin);
  if (!cpu.overlapTriangleTriangle(a, b, margin + tolerance)) fail(`the triangles of parts ${i} and ${j} are apart`);
}

/** The pairs that were to be tested, less those found, which must be among them and in their order. */
export function pairsLeftOut(found: Uint32Array, { matrices, pairs }: ClashScene): number[][] {
  const parts = [...Array(matrices.length / 16).keys()];
  const tested = pairs
    ? Array.from({ length: pairs.length / 2 }, (_, k) => [pairs[2 * k], pairs[2 * k + 1]])
    : parts.flatMap((i) => parts.slice(i + 1).map((j) => [i, j]));
  let at = 0;
  const leftOut = tested.filter(([i, j]) => {
    const isNext = found[at] === i && found[at + 1] === j;
    if (isNext) at += 2;
    return !isNext;
  });
  if (at < found.length) fail(`the clash of parts ${found[at]} and ${found[at + 1]} is repeated or out of order`);
  return leftOut;
}

export function checkNoneClash(pairs: number[][], { meshes, matrices, meshIndex, margin }: ClashScene): void {
  const lost = cpu.findClashes(meshes, matrices, { meshIndex, margin, pairs: Uint32Array.from(pairs.flat()) }).pairs;
  if (lost.length > 0) fail(`the clash of parts ${lost[0]} and ${lost[1]} is missing`);
}

function partOf({ meshes, matrices, meshIndex }: ClashScene, part: number) {
  return { mesh: meshes[meshIndex?.[part] ?? part], matrix: matrices.subarray(16 * part, 16 * part + 16) };
}

const sidesOfMeshes = new WeakMap<TriangleMesh, number[]>();

/** The three edges of its mesh's AABB under its matrix, added. */
function sizeOfPart(scene: ClashScene, part: number): number {
  const { mesh, matrix } = partOf(scene, part);
  const sides = sidesOfMeshes.get(mesh) ?? sidesOf(mesh);
  sidesOfMeshes.set(mesh, sides);
  return sides.reduce((sum, side, k) => sum + side * lengthOf(xyz(matrix, 4 * k)), 0);
}

function sidesOf({ positions }: TriangleMesh): number[] {
  return [0, 1, 2].map((axis) => {
    const values = positions.filter((_, at) => at % 3 === axis);
    return values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
  });
}
