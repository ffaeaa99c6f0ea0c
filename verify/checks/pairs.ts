// Judges pairs by the CPU reference, within the documented tolerances.

import type { PairOptions, Volume, Volumes } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { againstTraitsOf } from '../../src/arguments/pairs.js';
import { traitsAllow } from '../../src/cpu/pairs.js';
import { isDop } from '../../src/kinds/kinds.js';
import { distanceToBox, frameOf, halfAxesOf, reachAlong } from '../../src/math/parallelepiped.js';
import { combine, lengthOf, xyz } from '../../src/math/vector.js';
import { countOf, fail, SMALLEST_LENGTH, sizeOf } from './common.js';

// Half of what is promised, because the reference judges a margin axis by axis, which adds up to √3 at corners.
const PAIR_TOLERANCE = 0.5e-4;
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
    const corners = kinds.includes('obb') && !kinds.includes('triangle') ? 2 : 1;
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
