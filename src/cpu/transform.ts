import { checkTransform, invalidTransform, type TransformOptions } from '../core/arguments.js';
import { AFFINE_TOLERANCE, FREE_SLOT } from '../core/constants.js';
import { roundUpToFloat32 } from '../core/float32.js';
import type { Kind, Volumes } from '../core/kinds.js';
import { combine, cross, dot, lengthOf, type Vector } from '../core/vector.js';
import { eigenSymmetric } from './eigen.js';
import { frameOf, ROUNDING, reachAlong, unit } from './parallelepiped.js';
import { boundsOfSum } from './rounding.js';
import { support } from './support.js';
import { emptyVolume, halfAxesOf, packVolumes, slabDirections, stateOf, type Volume, volumeAt, xyz } from './volume.js';

/** The images of the x, y and z axes, and the translation. */
type Affine = { columns: number[][]; shift: number[] };

/** One world volume for each column-major 4×4 affine matrix. Each holds the exact image of its local volume. */
export function transformBounds(local: Volumes, matrices: Float32Array, options: TransformOptions = {}): Volumes {
  const { count } = checkTransform(local, matrices, options);
  const { kind } = local;
  const volumes = Array.from({ length: count }, (_, object) => {
    const source = options.boundsIndex?.[object] ?? object;
    if (source === FREE_SLOT) return emptyVolume(kind);
    const m = matrices.subarray(16 * object, 16 * object + 16);
    const volume = volumeAt(local, source);
    const affine = [m[3], m[7], m[11], m[15] - 1].every((value) => Math.abs(value) <= AFFINE_TOLERANCE);
    const state = stateOf(kind, volume);
    if (!affine || !m.every(Number.isFinite) || state === 'invalid') throw invalidTransform(object);
    if (state === 'empty') return emptyVolume(kind);
    const transform = kind === 'sphere' ? transformSphere : kind === 'obb' ? transformObb : transformSlabs;
    const result = transform(volume, { columns: [xyz(m), xyz(m, 4), xyz(m, 8)], shift: xyz(m, 12) }, kind).map(
      Math.fround,
    );
    if (stateOf(kind, result) !== 'solid') throw invalidTransform(object);
    return result;
  });
  return packVolumes(kind, volumes);
}

/** The image of a point in float32, and on each axis how far that may be from the exact one. */
function transformPoint(point: Vector, { columns, shift }: Affine) {
  const terms = shift.map((t, row) => [...columns.map((column, k) => column[row] * point[k]), t]);
  const position = terms.map((row) => Math.fround(row.reduce((a, b) => a + b)));
  return { position, error: terms.map((row, k) => Math.max(...boundsOfSum([...row, -position[k]]).map(Math.abs))) };
}

function transformSphere(sphere: Volume, affine: Affine): number[] {
  const [x, y, z] = affine.columns;
  const stretch = Math.sqrt(
    eigenSymmetric([dot(x, x), dot(x, y), dot(x, z), dot(y, y), dot(y, z), dot(z, z)]).values[0],
  );
  const { position, error } = transformPoint(sphere, affine);
  return [...position, roundUpToFloat32((sphere[3] * stretch + lengthOf(error)) * (1 + ROUNDING))];
}

function transformObb(obb: Volume, affine: Affine): number[] {
  const centre = transformPoint(obb, affine);
  const images = halfAxesOf(obb).map((axis) =>
    affine.columns.reduce((sum, column, k) => combine(sum, 1, column, axis[k]), [0, 0, 0]),
  );
  const size = images.reduce((sum, axis) => sum + lengthOf(axis), 0);
  // What rounding the centre and the half-axes may lose, on each world axis.
  const error = centre.error.map(
    (drift, k) => drift + 2 ** -22 * images.reduce((sum, axis) => sum + Math.abs(axis[k]), 0) + 1e-9 * size + 2 ** -120,
  );
  const own = images.map((axis) => unit(axis) ?? [0, 0, 0]);
  const directions = Math.abs(dot(own[0], cross(own[1], own[2]))) > 2 ** -9 ? own : frameOf(images);
  const halfAxes = directions.map((direction, k) => {
    const normal = cross(directions[(k + 1) % 3], directions[(k + 2) % 3]);
    const padding = 1.01 * dot(normal.map(Math.abs), error) + 2 ** -12 * lengthOf(normal) * lengthOf(error);
    return combine(direction, (reachAlong(images, normal) + padding) / Math.abs(dot(normal, direction)));
  });
  return [...centre.position, ...halfAxes.flat()];
}

function transformSlabs(volume: Volume, { columns, shift }: Affine, kind: Kind): number[] {
  const highest = (direction: Vector) => {
    const pulledBack = columns.map((column) => dot(column, direction));
    const reach = support(kind, volume, pulledBack);
    if (reach === Infinity) return reach;
    // An AABB's terms are exact in float64, so a result that float32 holds is kept exactly.
    const terms =
      kind === 'aabb' ? pulledBack.map((weight, k) => weight && weight * volume[weight > 0 ? k + 3 : k]) : [reach];
    const bound = boundsOfSum([...terms, ...shift.map((t, k) => t * direction[k])])[1];
    return bound === Infinity ? Number.NaN : bound;
  };
  const directions = slabDirections(kind);
  const minima = directions.map((direction) => 0 - highest(combine(direction, -1)));
  // Slabs that share no point bound nothing, but the volume must not turn empty: it still pairs slab by slab.
  return [...minima, ...directions.map((direction, k) => Math.max(highest(direction), minima[k]))];
}
