// Parts and pairs of them, as the host sees them.
import { Part } from '../../shaders/clashes/job.wgsl';
import { type PartScale, scaleOfPart } from '../math/clash-lengths.js';
import type { SnugBox } from '../math/mesh-box.js';
import { cross, dot, type Vector, xyz } from '../math/vector.js';
import type { Section } from './meshes.js';
import type { Outline } from './outline.js';

export interface PartMesh {
  outline: Outline;
  box: SnugBox;
  sections: Section[];
}

export interface PlacedPart extends PartMesh, PartScale {
  id: number;
  columns: number[][];
  /** The rows of the inverse of `columns`, unless it has none that float64 can find. */
  inverse: number[][] | undefined;
  isMirrored: boolean;
  /** Of its mesh's box, in the world. */
  center: number[];
  /** A bound on the float64 rounding in `center`. */
  centerError: number;
  radius: number;
  /** The power of two that scales its radius to at most 1. */
  unit: number;
}

export interface Pair {
  parts: [PlacedPart, PlacedPart];
  tolerance: number;
}

const LARGEST_FLOAT = 3.4e38;

export const normOf = (v: Vector) => Math.sqrt(dot(v, v));

/** A power of two, which leaves a matrix exact. */
export function scaleToFit(length: number): number {
  return length > 0 ? 2 ** -Math.ceil(Math.log2(length)) : 1;
}

export function placePart(id: number, { outline, box, sections }: PartMesh, matrices: Vector): PlacedPart {
  const at = 16 * id;
  const columns = [xyz(matrices, at), xyz(matrices, at + 4), xyz(matrices, at + 8)];
  const center = xyz(matrices, at + 12);
  const reach = [0, 0, 0];
  const scale = scaleOfPart(outline, matrices, at);
  const centerError = 2 ** -50 * (normOf(center) + scale.offset);
  for (let column = 0; column < 3; column++) {
    for (let row = 0; row < 3; row++) {
      center[row] += columns[column][row] * outline.center[column];
      reach[row] += Math.abs(columns[column][row]) * outline.half[column];
    }
  }
  const [x, y, z] = columns;
  const rows = [cross(y, z), cross(z, x), cross(x, y)];
  const volume = dot(x, rows[0]);
  const hasInverse = Math.abs(volume) > 1e-9 * normOf(x) * normOf(y) * normOf(z);
  const inverse = hasInverse ? rows.map((row) => [row[0] / volume, row[1] / volume, row[2] / volume]) : undefined;
  const radius = normOf(reach);
  const { size, offset, halves } = scale;
  const unit = scaleToFit(radius);
  return {
    size,
    offset,
    halves,
    id,
    outline,
    box,
    sections,
    columns,
    inverse,
    isMirrored: volume < 0,
    center,
    centerError,
    radius,
    unit,
  };
}

/** Writes a `Part` of shaders/clashes/job.wgsl into words that are zero. */
export function writePart(floats: Float32Array, words: Uint32Array, start: number, part: PlacedPart): void {
  const { at } = Part;
  const { columns, inverse, outline, box, unit } = part;
  const [x, y, z] = columns;
  const placed = (way: Vector, row: number) => unit * (x[row] * way[0] + y[row] * way[1] + z[row] * way[2]);
  const spread = inverse ? Math.min(spreadOf(inverse) / unit, LARGEST_FLOAT) : LARGEST_FLOAT;
  for (let column = 0; column < 3; column++) {
    floats[start + at.origin + column] = outline.center[column];
    floats[start + at.middle + column] = placed(box.middle, column);
    for (let row = 0; row < 3; row++) {
      floats[start + at.axes + 4 * column + row] = placed(box.halfAxes[column], row);
      floats[start + at.linear + 4 * column + row] = unit * columns[column][row];
      if (inverse && spread < LARGEST_FLOAT)
        floats[start + at.inverse + 4 * column + row] = inverse[row][column] / unit;
    }
  }
  floats[start + at.extent] = Math.max(...outline.half);
  floats[start + at.spread] = spread;
  words[start + at.mesh] = part.sections[0].index;
}

/** A bound on how much a matrix lengthens any vector, which is exact if its rows are at right angles. */
function spreadOf([a, b, c]: Vector[]): number {
  const [ab, bc, ca] = [Math.abs(dot(a, b)), Math.abs(dot(b, c)), Math.abs(dot(c, a))];
  return Math.sqrt(Math.max(dot(a, a) + ab + ca, dot(b, b) + ab + bc, dot(c, c) + bc + ca));
}
