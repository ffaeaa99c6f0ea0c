// Judges the answers of findClashes by the CPU reference. Each function throws at the first thing that is wrong.

import type { Clashes, ClashKind, ClashOptions, NamedClashes, TriangleMesh, Volume } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { triangleCountOf } from '../../src/arguments/meshes.js';
import { tagsAllow } from '../../src/arguments/pairs.js';
import { findBurial } from '../../src/cpu/clashes/depth.js';
import { nearestOf, type Surface, surfaceOf } from '../../src/cpu/clashes/surface.js';
import { firstWitness, judgePair } from '../../src/cpu/clashes.js';
import { placedTriangle } from '../../src/cpu/parts.js';
import { leastToleranceOf, roundingOf, toleranceOf } from '../../src/math/clash-lengths.js';
import { lengthOf, type Vector, xyz } from '../../src/math/vector.js';
import { fail } from './common.js';

export interface ClashScene extends ClashOptions {
  meshes: readonly TriangleMesh[];
  matrices: Float32Array | Float64Array;
}

export interface NamedPair {
  parts: number[];
  kind: ClashKind;
  distance: number;
  point: Vector;
  undecided: boolean;
}

const CLASH_TOLERANCE = 3e-5;
/** Around the tolerance, either kind is right: within this share of it, and this share of the parts' sizes. */
const BAND = { tolerance: 0.1, sizes: 1e-5 };

/** Every witness holds, no pair that was left out clashes, and every name is the reference's. */
export function checkClashes(found: Clashes & Partial<NamedClashes>, scene: ClashScene): void {
  checkWitnesses(found, scene);
  const surfaceAt = surfacesOf(scene);
  for (const [i, j] of pairsLeftOut(found.pairs, scene)) {
    const [a, b] = [surfaceAt(i), surfaceAt(j)];
    if (!a || !b || !tagsAllow(scene, i, scene, j)) continue;
    const meets = firstWitness(a, b, Math.max(scene.margin ?? 0, roundingOf(a, b) / 2));
    if (meets || isBuried(a, b, 4)) fail(`the clash of parts ${i} and ${j} is missing`);
  }
  for (let at = 0; at < found.pairs.length; at += 2) {
    const [a, b] = [surfaceAt(found.pairs[at]), surfaceAt(found.pairs[at + 1])] as Surface[];
    if (found.triangles[at] === cpu.FREE_SLOT && [a, b].every(hasSharpInside) && !isBuried(a, b, 1 / 2))
      fail(`neither of parts ${found.pairs[at]} and ${found.pairs[at + 1]} is buried`);
  }
  if (found.kinds) for (const pair of namedPairs(found as NamedClashes)) checkName(pair, scene, surfaceAt);
}

/** The inside of other meshes ends where no face is, and each side finds that edge by its own samples. */
function hasSharpInside(surface: Surface): boolean {
  return surface.enclosure().isClosed || surface.enclosure().isFlat;
}

function isBuried(a: Surface, b: Surface, leastTolerances: number): boolean {
  const depth = leastTolerances * leastToleranceOf(a, b);
  return Boolean((hasSharpInside(b) && findBurial(a, b, depth)) || (hasSharpInside(a) && findBurial(b, a, depth)));
}

/** A part with no triangles has none. */
export function surfacesOf(scene: ClashScene): (part: number) => Surface | undefined {
  const surfaces: Surface[] = [];
  return (part) => {
    const { mesh, matrix } = partOf(scene, part);
    if (mesh && triangleCountOf(mesh) > 0) surfaces[part] ??= surfaceOf(mesh, matrix);
    return surfaces[part];
  };
}

export function namedPairs({
  pairs,
  kinds,
  distances,
  points,
  undecided,
}: Omit<NamedClashes, 'points' | 'triangles'> & { points: Vector }) {
  return kinds.map((kind, k): NamedPair => {
    const parts = [pairs[2 * k], pairs[2 * k + 1]];
    return { parts, kind, distance: distances[k], point: xyz(points, 3 * k), undecided: undecided[k] === 1 };
  });
}

/** Returns whether the reference can speak for this pair. */
export function checkName(
  { parts, kind, distance, point, undecided }: NamedPair,
  scene: ClashScene,
  surfaceAt: ReturnType<typeof surfacesOf>,
): boolean {
  const [a, b] = parts.map(surfaceAt) as Surface[];
  const which = `parts ${parts[0]} and ${parts[1]}`;
  if (undecided && kind !== 'crossing') fail(`${which} are undecided, but ${kind}`);
  if (undecided || !hasSharpInside(a) || !hasSharpInside(b)) return false;
  const { margin = 0 } = scene;
  const slack = BAND.sizes * (a.size + b.size + margin);
  const usual = toleranceOf(a, b, scene.tolerance);
  const band = BAND.tolerance * usual + slack;
  const judge = (tolerance: number) => judgePair(a, b, { margin: margin + 3 * slack, tolerance, classify: true });
  const agrees = (tolerance: number) => {
    const expected = judge(tolerance);
    const isHairline =
      expected?.kind === 'near' && kind === 'touching' && expected.distance <= roundingOf(a, b) + 3 * slack;
    const error = Math.abs((expected?.distance ?? 0) - distance);
    return isHairline || (expected?.kind === kind && error <= (kind === 'near' ? 0 : -0.1 * distance) + slack);
  };
  if (![usual, usual + band, usual - band].some(agrees)) {
    const expected = judge(usual);
    fail(`${which} are ${kind} at ${distance}, but should be ${expected?.kind} at ${expected?.distance}`);
  }
  // A point that is deep in one part lies on the other.
  const reach = Math.max(1.1 * Math.abs(distance), usual) + 3 * slack + 2 ** -22 * lengthOf(point);
  if ([a, b].some((surface) => nearestOf(surface.facets(), point).gap > reach))
    fail(`the point of ${which} is not at them`);
  return true;
}

export function checkWitnesses({ pairs, triangles }: Clashes, scene: ClashScene): void {
  if (triangles.length !== pairs.length) fail(`${pairs.length} parts have ${triangles.length} triangles`);
  const witnessAt = (at: number) => {
    const { mesh, matrix } = partOf(scene, pairs[at]);
    if (!(triangles[at] < triangleCountOf(mesh))) fail(`part ${pairs[at]} has no triangle ${triangles[at]}`);
    return placedTriangle(mesh, triangles[at], matrix);
  };
  for (let at = 0; at < pairs.length; at += 2)
    if (triangles[at] !== cpu.FREE_SLOT || triangles[at + 1] !== cpu.FREE_SLOT)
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
