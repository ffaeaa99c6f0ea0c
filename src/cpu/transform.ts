import { checkTransform, invalidTransform, isValidMatrix, type TransformOptions } from '../arguments/transform.js';
import { FREE_SLOT } from '../constants.js';
import type { Volumes } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import { xyz } from '../math/vector.js';
import { emptyVolume, packVolumes, solidVolumes, stateOf, volumeAt } from './volume.js';

/** One world volume for each column-major 4×4 affine matrix. Each holds the exact image of its local volume. */
export function transformBounds(local: Volumes, matrices: Float32Array, options: TransformOptions = {}): Volumes {
  const { count } = checkTransform(local, matrices, options);
  const { kind } = local;
  const { boundsIndex, nextMatrices } = options;
  if (nextMatrices)
    return encloseEach(
      transformBounds(local, matrices, { boundsIndex }),
      transformBounds(local, nextMatrices, { boundsIndex }),
    );
  const volumes = Array.from({ length: count }, (_, object) => {
    const source = boundsIndex?.[object] ?? object;
    if (source === FREE_SLOT) return emptyVolume(kind);
    const m = matrices.subarray(16 * object, 16 * object + 16);
    const volume = volumeAt(local, source);
    const state = stateOf(kind, volume);
    if (!isValidMatrix(m) || state === 'invalid') throw invalidTransform(object);
    if (state === 'empty') return emptyVolume(kind);
    const result = REFERENCES[kind]
      .transform(volume, { columns: [xyz(m), xyz(m, 4), xyz(m, 8)], shift: xyz(m, 12) })
      .map(Math.fround);
    if (stateOf(kind, result) !== 'solid') throw invalidTransform(object);
    return result;
  });
  return packVolumes(kind, volumes);
}

function encloseEach(first: Volumes, next: Volumes): Volumes {
  const { kind } = first;
  const volumes = solidVolumes('first', first).map((volume, object) => {
    const both = volume && REFERENCES[kind].enclose?.(volume, volumeAt(next, object)).map(Math.fround);
    if (both && stateOf(kind, both) !== 'solid') throw invalidTransform(object);
    return both ?? emptyVolume(kind);
  });
  return packVolumes(kind, volumes);
}
