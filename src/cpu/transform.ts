import { checkTransform, invalidTransform, isValidMatrix, type TransformOptions } from '../arguments/transform.js';
import { FREE_SLOT } from '../constants.js';
import type { Kind, Volumes } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import type { KindReference, Volume } from '../kinds/types.js';
import { type Affine, affineOf } from '../math/affine.js';
import { wayBetween } from '../math/turn.js';
import { emptyVolume, packVolumes, stateOf, volumeAt } from './volume.js';

/** One world volume for each column-major 4×4 affine matrix. Each holds the exact image of its local volume. */
export function transformBounds(local: Volumes, matrices: Float32Array, options: TransformOptions = {}): Volumes {
  const { count } = checkTransform(local, matrices, options);
  const { kind } = local;
  const { boundsIndex, nextMatrices } = options;
  const volumes = Array.from({ length: count }, (_, object) => {
    const source = boundsIndex?.[object] ?? object;
    if (source === FREE_SLOT) return emptyVolume(kind);
    const ends = [matrices, nextMatrices].flatMap((all) => all?.subarray(16 * object, 16 * object + 16) ?? []);
    const volume = volumeAt(local, source);
    const state = stateOf(kind, volume);
    if (!ends.every(isValidMatrix) || state === 'invalid') throw invalidTransform(object);
    if (state === 'empty') return emptyVolume(kind);
    const rounded = (numbers: number[]) => {
      const result = numbers.map(Math.fround);
      if (stateOf(kind, result) !== 'solid') throw invalidTransform(object);
      return result;
    };
    const [first, next] = ends.map(affineOf);
    return next ? sweep(kind, volume, first, next, rounded) : rounded(REFERENCES[kind].transform(volume, first));
  });
  return packVolumes(kind, volumes);
}

function sweep(kind: Kind, volume: Volume, first: Affine, next: Affine, rounded: (numbers: number[]) => number[]) {
  const { boundsOf, transform, enclose, grow } = REFERENCES[kind] as Required<KindReference>;
  const bounds = boundsOf(volume);
  const extent = [0, 1, 2].map((k) => Math.max(-bounds[k], bounds[k + 3]));
  const way = wayBetween(first, next, extent);
  const images = [first, next, ...(way?.poses ?? [])].map((pose) => rounded(transform(volume, pose)));
  const enclosed = images.reduce((soFar, image) => rounded(enclose(soFar, image)));
  return way ? rounded(grow(enclosed, way.stray)) : enclosed;
}
