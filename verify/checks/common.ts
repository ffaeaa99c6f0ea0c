// What the checks share. Each check throws at the first thing that is wrong.

import type { Kind, Volume, Volumes } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { halfAxesOf } from '../../src/math/parallelepiped.js';
import { cornersOf, edgesOf } from '../../src/math/triangle.js';
import { lengthOf, xyz } from '../../src/math/vector.js';

export const SMALLEST_LENGTH = 1e-25;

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

export function expectSame(what: string, found: ArrayLike<number>, expected: ArrayLike<number>): void {
  const fault = `${what} gave a different answer`;
  if (found.length !== expected.length) throw new Error(`${fault}: ${found.length} entries, not ${expected.length}.`);
  for (let at = 0; at < found.length; at++) {
    if (found[at] !== expected[at]) throw new Error(`${fault}: entry ${at} is ${found[at]}, not ${expected[at]}.`);
  }
}
