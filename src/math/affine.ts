import { boundsOfSum } from './rounding.js';
import { type Vector, xyz } from './vector.js';

/** The images of the x, y and z axes, and the translation. */
export type Affine = { columns: number[][]; shift: number[] };

/** Of a column-major 4×4 matrix. */
export function affineOf(m: Vector): Affine {
  return { columns: [xyz(m), xyz(m, 4), xyz(m, 8)], shift: xyz(m, 12) };
}

/** The image of a point in float32, and on each axis how far that may be from the exact one. */
export function transformPoint(point: Vector, { columns, shift }: Affine) {
  const terms = shift.map((t, row) => [...columns.map((column, k) => column[row] * point[k]), t]);
  const position = terms.map((row) => Math.fround(row.reduce((a, b) => a + b)));
  return { position, error: terms.map((row, k) => Math.max(...boundsOfSum([...row, -position[k]]).map(Math.abs))) };
}
