// The lengths by which the GPU and the reference both judge a pair of parts. docs/clashes.md states them.
import type { MeshBox } from './mesh-box.js';
import type { Enclosure } from './shells.js';
import type { Vector } from './vector.js';

export interface PartScale {
  /** The three edges of its mesh's box, under its matrix, added. */
  size: number;
  /** The lengths that were rounded to float32 in placing it, added. */
  offset: number;
  /** Half of each of those edges. */
  halves: number[];
}

/** The matrix starts at `at`. Only a float32 one has lost anything by standing far out. */
export function scaleOfPart({ center, half }: MeshBox, matrices: Vector, at: number): PartScale {
  const lengthAt = (start: number) =>
    Math.sqrt(matrices[start] ** 2 + matrices[start + 1] ** 2 + matrices[start + 2] ** 2);
  const [x, y, z] = [lengthAt(at), lengthAt(at + 4), lengthAt(at + 8)];
  const [a, b, c] = [x * half[0], y * half[1], z * half[2]];
  const inMesh = x * Math.abs(center[0]) + y * Math.abs(center[1]) + z * Math.abs(center[2]);
  return {
    size: 2 * (a + b + c),
    offset: inMesh + (matrices instanceof Float32Array ? lengthAt(at + 12) : 0),
    halves: [a, b, c],
  };
}

/** A bound on how far rounding has moved a part's surface. */
export function blurOf({ size, offset }: PartScale): number {
  return 2 ** -23 * size + 2 ** -22 * offset;
}

/** The gap up to which two parts pair without a margin. However far out they are, it is small beside them. */
export function roundingOf(a: PartScale, b: PartScale): number {
  return Math.min(blurOf(a) + blurOf(b), 2 ** -16 * (a.size + b.size));
}

/** The least depth or gap that is told from none. */
export function leastToleranceOf(a: PartScale, b: PartScale): number {
  return 2 ** -18 * (a.size + b.size);
}

export function toleranceOf(a: PartScale, b: PartScale, given: number | undefined): number {
  const least = leastToleranceOf(a, b);
  return given === undefined ? 4 * least + blurOf(a) + blurOf(b) : Math.max(given, least);
}

/** In proportion to the sum of some of an enclosure's areas, once they are placed. */
const placedArea = (areas: number[], halves: number[]) => areas.reduce((sum, area, k) => sum + area / halves[k], 0);

/** Whether it is open, or on average too thin to be gone into by more than the tolerance. */
export function isSheetLike({ halves }: PartScale, { isClosed, volume, areas }: Enclosure, tolerance: number): boolean {
  return !isClosed || !(Math.abs(volume) > tolerance * placedArea(areas, halves));
}

/**
 * The shortest length over which the winding number of an open mesh is taken to change by one. That is about the width of
 * its openings, which are those of a narrow box unless the mesh is mostly one sheet.
 */
export function openingWidthOf({ halves }: PartScale, { areas, openings }: Enclosure): number {
  const [least, middle] = [...halves].sort((a, b) => a - b);
  return placedArea(openings, halves) > 0.75 * placedArea(areas, halves) ? middle : Math.max(least, middle / 16);
}
