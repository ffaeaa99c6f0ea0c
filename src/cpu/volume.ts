import { checkVolumes, invalidVolume } from '../core/check.js';
import { isDop, KINDS, type Kind, type Volumes } from '../core/kinds.js';
import type { Vector } from '../core/vector.js';

/** The numbers of one volume, in its kind's layout. */
export type Volume = ArrayLike<number>;

// biome-ignore format: a row is a family of directions
const [AXES, CORNERS, EDGES] = [
  [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  [[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]],
  [[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, -1, 0], [1, 0, -1], [0, 1, -1]],
];

export const WORLD_AXES = AXES;

/** The directions of an AABB's or k-DOP's slabs, in order. They are not normalised. */
export function slabDirections(kind: Kind): number[][] {
  return [
    ...AXES,
    ...(kind === 'dop14' || kind === 'dop26' ? CORNERS : []),
    ...(isDop(kind) && kind !== 'dop14' ? EDGES : []),
  ];
}

export function xyz(numbers: Vector, at = 0): number[] {
  return [numbers[at], numbers[at + 1], numbers[at + 2]];
}

export function halfAxesOf(obb: Volume): number[][] {
  return [xyz(obb, 3), xyz(obb, 6), xyz(obb, 9)];
}

export function emptyVolume(kind: Kind): number[] {
  if (kind === 'sphere') return [0, 0, 0, -1];
  const { floats } = KINDS[kind];
  if (kind === 'obb') return [Infinity, ...Array<number>(floats - 1).fill(0)];
  return Array.from({ length: floats }, (_, k) => (k < floats / 2 ? Infinity : -Infinity));
}

/** A volume is invalid if it holds a NaN, or, unless it is empty, an Infinity where its kind allows none. */
export function stateOf(kind: Kind, volume: Volume): 'solid' | 'empty' | 'invalid' {
  const numbers = Array.from(volume);
  if (numbers.some(Number.isNaN)) return 'invalid';
  if (kind === 'sphere' || kind === 'obb') {
    if (kind === 'sphere' ? numbers[3] < 0 : numbers[0] === Infinity) return 'empty';
    return numbers.every(Number.isFinite) ? 'solid' : 'invalid';
  }
  const maxima = numbers.splice(numbers.length / 2);
  if (numbers.some((min, k) => min > maxima[k])) return 'empty';
  return numbers.includes(Infinity) || maxima.includes(-Infinity) ? 'invalid' : 'solid';
}

export function volumeAt({ kind, data }: Volumes, index: number): Float32Array {
  const { floats } = KINDS[kind];
  return data.subarray(index * floats, (index + 1) * floats);
}

/** Each volume of a set, or null for an empty one. Throws for an invalid one. */
export function solidVolumes(name: string, volumes: Volumes): (Float32Array | null)[] {
  return Array.from({ length: checkVolumes(name, volumes) }, (_, index) => {
    const volume = volumeAt(volumes, index);
    const state = stateOf(volumes.kind, volume);
    if (state === 'invalid') throw invalidVolume(name, index);
    return state === 'solid' ? volume : null;
  });
}

export function packVolumes(kind: Kind, volumes: readonly Volume[]): Volumes {
  const { floats } = KINDS[kind];
  const data = new Float32Array(volumes.length * floats);
  for (const [index, volume] of volumes.entries()) data.set(volume, index * floats);
  return { kind, data };
}

/** A volume's AABB, as min xyz and max xyz. */
export function boundsOf(kind: Kind, volume: Volume): number[] {
  if (kind !== 'sphere' && kind !== 'obb') return [...xyz(volume), ...xyz(volume, volume.length / 2)];
  const reach = (k: number) =>
    kind === 'sphere' ? volume[3] : Math.abs(volume[3 + k]) + Math.abs(volume[6 + k]) + Math.abs(volume[9 + k]);
  return [-1, 1].flatMap((side) => [0, 1, 2].map((k) => volume[k] + side * reach(k)));
}
