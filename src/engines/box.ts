import type { Items } from './uploads/contents.js';

/** A centre and half-extents. */
export type Box = readonly number[];

export const BOX_FLOATS = 6;

/** The least x, y and z, and then the greatest. */
export type Range = number[];

export const emptyRange = (): Range => [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];

/** The box that holds a range, even once it has been rounded to float32. */
export function boxOf(range: Range): Box {
  const center = [0, 1, 2].map((k) => (range[k] + range[k + 3]) / 2);
  const rounding = 2 ** -22 * Math.max(...range.map(Math.abs));
  return [...center, ...center.map((middle, k) => range[k + 3] - middle + rounding)];
}

/** What holds a geometry, in both forms. It is the same object for as long as that is unchanged. */
export interface Bounds {
  range: Range;
  box: Box;
  isFinite: boolean;
  /** A tighter `Box` for each instance. */
  boxes?: Items;
}

export const boundsOf = (range: Range): Bounds => ({
  range,
  box: boxOf(range),
  isFinite: range.every(Number.isFinite),
});

export function growByPoint(range: Range, { x, y, z }: { x: number; y: number; z: number }): void {
  range[0] = Math.min(range[0], x);
  range[1] = Math.min(range[1], y);
  range[2] = Math.min(range[2], z);
  range[3] = Math.max(range[3], x);
  range[4] = Math.max(range[4], y);
  range[5] = Math.max(range[5], z);
}

export function unionOf(ranges: Range[]): Range {
  return emptyRange().map((start, k) =>
    ranges.reduce((end, range) => (k < 3 ? Math.min : Math.max)(end, range[k]), start),
  );
}

/** Grows a range to hold a box under the affine matrix at `matrices[at]`. A NaN stays in the range for good. */
export function growByImage(range: Range, box: Box, padding: number, matrices: ArrayLike<number>, at: number): void {
  for (let k = 0; k < 3; k++) {
    const x = matrices[at + k];
    const y = matrices[at + 4 + k];
    const z = matrices[at + 8 + k];
    const middle = x * box[0] + y * box[1] + z * box[2] + matrices[at + 12 + k];
    const reach =
      Math.abs(x) * (box[3] + padding) + Math.abs(y) * (box[4] + padding) + Math.abs(z) * (box[5] + padding);
    range[k] = Math.min(range[k], middle - reach);
    range[k + 3] = Math.max(range[k + 3], middle + reach);
  }
}
