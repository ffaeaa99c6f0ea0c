// Judges the GPU's answers by the CPU reference, within the documented tolerances. Each function throws at the
// first thing that is wrong.

import type { Frustum, Kind, PairOptions, Volume, Volumes } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { againstTraitsOf } from '../src/checks/pairs.js';
import { traitsAllow } from '../src/cpu/pairs.js';
import { boundsOfEdges, edgesOfRegion } from '../src/frustum/edges.js';
import type { FrustumData } from '../src/frustum/frustum.js';
import { isDop } from '../src/kinds/kinds.js';
import { distanceToBox, frameOf, halfAxesOf, reachAlong } from '../src/math/parallelepiped.js';
import { cornersOf, edgesOf } from '../src/math/triangle.js';
import { combine, dot, lengthOf, xyz } from '../src/math/vector.js';

// Half of what is promised, because the reference judges a margin axis by axis, which adds up to √3 at corners.
const PAIR_TOLERANCE = 0.5e-4;
const CULL_TOLERANCE = 1e-5;
const SMALLEST_LENGTH = 1e-25;

export function fail(message: string): never {
  throw new Error(`Disagrees with the CPU reference: ${message}`);
}

export function countOf({ kind, data }: Volumes): number {
  return data.length / cpu.floatsPerVolume(kind);
}

/** The diameter, or the three edge lengths added. An AABB counts only as far as it lies within `limits`. */
export function sizeOf(kind: Kind, volume: Volume, limits?: number[]): number {
  if (kind === 'sphere') return 2 * volume[3];
  if (kind === 'obb') return 2 * halfAxesOf(volume).reduce((sum, axis) => sum + lengthOf(axis), 0);
  if (kind === 'triangle') return edgesOf(cornersOf(volume)).reduce((sum, edge) => sum + lengthOf(edge), 0);
  const box = cpu.boundsOf(kind, volume);
  const [lo, hi] = [xyz(limits ?? box), xyz(limits ?? box, 3)];
  return lo.reduce((sum, min, k) => sum + Math.max(Math.min(box[k + 3], hi[k]) - Math.max(box[k], min), 0), 0);
}

/** Pairs in any order, as ascending keys i * 2²⁶ + j. */
export function pairKeys(pairs: Uint32Array): Float64Array {
  const keys = new Float64Array(pairs.length / 2);
  for (let k = 0; k < keys.length; k++) keys[k] = pairs[2 * k] * 2 ** 26 + pairs[2 * k + 1];
  return keys.sort();
}

/** No true pair is missing, none is repeated, and each extra one is within tolerance. */
export function checkPairs(
  pairs: Uint32Array,
  volumes: Volumes,
  options: PairOptions = {},
  expected = cpu.findPairs(volumes, options),
) {
  const [found, wanted] = [pairKeys(pairs), pairKeys(expected)];
  const idsOf = (key: number) => [Math.floor(key / 2 ** 26), key % 2 ** 26];
  const [foundSet, wantedSet] = [found, wanted].map((keys) => sortedLookup(keys));
  for (const [k, key] of found.entries()) {
    if (key === found[k - 1]) fail(`the pair ${idsOf(key)} is repeated`);
    if (!wantedSet(key) && !isExcusable(idsOf(key), volumes, options)) fail(`the pair ${idsOf(key)} is false`);
  }
  for (const key of wanted) {
    if (!foundSet(key) && !isBeyondMargin(idsOf(key), volumes, options)) fail(`the pair ${idsOf(key)} is missing`);
  }
}

/** Tells whether ascending keys hold each of some ascending queries. */
function sortedLookup(keys: Float64Array): (key: number) => boolean {
  let at = 0;
  return (key) => {
    while (keys[at] < key) at++;
    return keys[at] === key;
  };
}

/** Judging axis by axis adds pairs at the corners, and for collapsed boxes the GPU may choose better axes. */
function isBeyondMargin(
  [i, j]: number[],
  first: Volumes,
  { against: second = first, margin = 0 }: PairOptions,
): boolean {
  if (margin === 0 || first.kind !== 'obb' || second.kind !== 'obb') return false;
  const [a, b] = [cpu.volumeAt(first, i), cpu.volumeAt(second, j)];
  return distanceToBox(combine(xyz(b), 1, a, -1), [...halfAxesOf(a), ...halfAxesOf(b)]) > margin;
}

function isExcusable([i, j]: number[], first: Volumes, options: PairOptions): boolean {
  const { against, margin = 0 } = options;
  const second = against ?? first;
  if (i >= countOf(first) || j >= countOf(second) || (!against && i >= j)) return false;
  let [a, b]: Volume[] = [cpu.volumeAt(first, i), cpu.volumeAt(second, j)];
  let allowed = margin * (1 + 1e-6);
  if (!(isDop(first.kind) || (first.kind === 'aabb' && second.kind === 'aabb'))) {
    const sizes =
      sizeOf(first.kind, a, cpu.boundsOf(second.kind, b)) + sizeOf(second.kind, b, cpu.boundsOf(first.kind, a));
    const kinds = [first.kind, second.kind];
    const isRound = kinds.includes('sphere') || kinds.includes('point');
    const corners = kinds.includes('obb') || !isRound ? 2 : 1;
    allowed =
      corners * allowed +
      PAIR_TOLERANCE * (sizes + (kinds.includes('point') || kinds.includes('triangle') ? margin : 0)) +
      SMALLEST_LENGTH;
    if (first.kind === 'sphere' && second.kind === 'obb') b = unsheared(b);
    if (first.kind === 'obb' && second.kind === 'sphere') a = unsheared(a);
  }
  return (
    traitsAllow(options, i, against ? againstTraitsOf(options) : options, j) &&
    cpu.overlaps(first.kind, a, second.kind, b, allowed)
  );
}

/** A sphere may be judged against a rectangular box around a sheared one. For a rectangular box this is itself. */
function unsheared(obb: Volume): number[] {
  const frame = frameOf(halfAxesOf(obb));
  const extents = frame.map((axis) => reachAlong(halfAxesOf(obb), axis));
  const own = halfAxesOf(obb).map(lengthOf);
  const sheared = extents.some((extent, k) => Math.abs(extent - own[k]) > 1e-5 * Math.max(...own));
  return [...xyz(obb), ...frame.flatMap((axis, k) => combine(axis, sheared ? lengthOf(extents) : extents[k]))];
}

/** The frustum with every plane moved out by `share` of the tolerance for one volume. */
function loosened(view: Frustum, kind: Kind, volume: Volume, share: number): Frustum {
  const frustum = view as FrustumData;
  const limits = boundsOfEdges(edgesOfRegion(frustum.planes));
  const box = cpu.boundsOf(kind, volume);
  const nearest = [0, 1, 2].map((k) => Math.max(box[k], -box[k + 3], 0));
  const size = Math.min(sizeOf(kind, volume, limits), 1e38);
  // An orthographic view has no eye, but lies at least as far away as any plane that has the origin outside.
  const offsets = frustum.planes.map((plane) => plane[3]);
  const camera = frustum.eye
    ? lengthOf(frustum.eye)
    : Math.max(Math.min(...offsets.map(Math.abs)), -Math.min(...offsets));
  const distance = share * CULL_TOLERANCE * (size + lengthOf(nearest) + camera + SMALLEST_LENGTH);
  return { ...frustum, planes: frustum.planes.map((plane) => [...xyz(plane), plane[3] + distance]) } as FrustumData;
}

/** A k-DOP need only do as well as its AABB. */
function judgedAs(volumes: Volumes, id: number): [Kind, Volume] {
  const volume = cpu.volumeAt(volumes, id);
  if (!isDop(volumes.kind) || cpu.stateOf(volumes.kind, volume) !== 'solid') return [volumes.kind, volume];
  return ['aabb', cpu.boundsOf(volumes.kind, volume)];
}

/** The ids ascend, none that the reference keeps is missing, and each extra one is within tolerance. */
export function checkVisible(
  ids: Uint32Array,
  volumes: Volumes,
  view: Frustum,
  exact = false,
  expected = cpu.cull(volumes, view, { exact }),
) {
  const keeps = exact ? cpu.touchesFrustum : cpu.passesPlanes;
  let next = 0;
  for (const [k, id] of ids.entries()) {
    if (id <= ids[k - 1] || id >= countOf(volumes)) fail(`the id ${id} is out of order or range`);
    if (id > expected[next]) break;
    if (id === expected[next]) {
      next++;
      continue;
    }
    const [kind, volume] = judgedAs(volumes, id);
    if (!keeps(kind, volume, loosened(view, kind, volume, 1))) fail(`object ${id} is kept, though it is out of view`);
  }
  if (next < expected.length) fail(`object ${expected[next]} is dropped, though it is in view`);
}

/** Each class is the reference's, or 1 within tolerance of it. */
export function checkClasses(classes: Uint8Array, volumes: Volumes, view: Frustum): void {
  const expected = cpu.classify(volumes, view);
  if (classes.length !== expected.length) fail(`${classes.length} classes for ${expected.length} volumes`);
  for (const [id, wanted] of expected.entries()) {
    if (classes[id] === wanted) continue;
    const [kind, volume] = judgedAs(volumes, id);
    const blurred = cpu.classifyVolume(kind, volume, loosened(view, kind, volume, wanted === 0 ? 1 : -1));
    if (classes[id] !== 1 || blurred === wanted) fail(`object ${id} has class ${classes[id]}, not ${wanted}`);
  }
}

/** The mean to 1e-5 of the spread or a unit in its last place, and the covariance to 1e-4 of its trace. */
export function checkMoments(moments: Float32Array, meshes: Float32Array[]): void {
  const expected = cpu.computeMoments(meshes);
  if (moments.length !== expected.length) fail(`${moments.length} moments for ${meshes.length} meshes`);
  for (const [at, wanted] of expected.entries()) {
    const first = at - (at % 9);
    const trace = dot([1, 1, 1], [expected[first + 3], expected[first + 6], expected[first + 8]]);
    const allowed = at % 9 < 3 ? 1e-5 * Math.sqrt(trace) + 2 ** -22 * Math.abs(wanted) : 1e-4 * trace;
    if (!(Math.abs(moments[at] - wanted) <= allowed))
      fail(`moment ${at % 9} of mesh ${first / 9} is ${moments[at]}, not ${wanted}`);
  }
}
