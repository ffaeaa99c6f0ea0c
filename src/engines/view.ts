// A vertex is drawn at `view × model × instance × position`. All matrices are by columns.
import { cross, dot, intersectPlanes, lengthOf, xyz } from '../math/vector.js';

/** What float32 may lose in the engine's few products and in ours. */
export const ROUNDING = 2 ** -19;
/** The kernel multiplies these by each other and by an instance's numbers, and larger ones could overflow there. */
const LARGEST = 2 ** 36;

export interface View {
  /** From the world to WebGPU's clip space. */
  toClip: number[];
  /** How far a unit's step in the world can change x, y, z and w. */
  gains: number[];
  /** How far from where `toClip` puts it any vertex may lie. */
  leeway: number[];
  /** Whether the shader sets the depth itself, so that the near and far planes say nothing. */
  changesDepth: boolean;
  /** The `toClip` of the camera that judges sizes. */
  sizeBy: number[];
  /** For each plane: its normal, its offset with the leeway, and its gain. */
  planes: number[];
}

export interface ViewInputs {
  /** To depths from 0 to 1, in either direction. */
  toClip: number[];
  /** How far the shader may move any vertex in the world, whatever its material. */
  padding?: number;
  changesDepth?: boolean;
  /** By default, the view itself. */
  sizeBy?: number[];
}

/** Null if the matrix is not finite, or too large to cull by. */
export function viewOf({ toClip, padding = 0, changesDepth = false, sizeBy = toClip }: ViewInputs): View | null {
  const gains = [0, 0, 0, 0];
  const leeway = [0, 0, 0, 0];
  for (let row = 0; row < 4; row++) {
    gains[row] = Math.abs(toClip[row]) + Math.abs(toClip[row + 4]) + Math.abs(toClip[row + 8]);
    leeway[row] = padding * gains[row] + ROUNDING * Math.abs(toClip[row + 12]);
    if (!(gains[row] + Math.abs(toClip[row + 12]) + leeway[row] < LARGEST)) return null;
  }
  const planes: number[] = [];
  for (let plane = 0; plane < (changesDepth ? 4 : 6); plane++) {
    // The planes are w + x, w - x, w + y, w - y, z alone, and w - z.
    const row = plane >> 1;
    const sign = plane & 1 ? -1 : 1;
    const w = plane === 4 ? 0 : 1;
    for (let k = 0; k < 12; k += 4) planes.push(sign * toClip[row + k] + w * toClip[3 + k]);
    planes.push(sign * toClip[row + 12] + w * toClip[15] + leeway[row] + w * leeway[3], gains[row] + w * gains[3]);
  }
  return { toClip, gains, leeway, changesDepth, sizeBy, planes };
}

export function isSameMatrix(a: ArrayLike<number>, b: ArrayLike<number>, startOfB = 0): boolean {
  for (let k = 0; k < 16; k++) if (a[k] !== b[startOfB + k]) return false;
  return true;
}

export function copyMatrix(numbers: ArrayLike<number>, start = 0): number[] {
  const copy: number[] = [];
  for (let k = 0; k < 16; k++) copy.push(numbers[start + k]);
  return copy;
}

export function isSameView(a: View, b: View): boolean {
  if (a === b) return true;
  const hasSameLeeway = a.leeway.every((value, k) => value === b.leeway[k]);
  return (
    hasSameLeeway &&
    a.changesDepth === b.changesDepth &&
    isSameMatrix(a.toClip, b.toClip) &&
    isSameMatrix(a.sizeBy, b.sizeBy)
  );
}

/** A size is a radius times `scale`, over the distance from the eye if there is one. */
export function sizingOf({ sizeBy }: View) {
  const [x, y, , w] = [0, 1, 2, 3].map((row) => [sizeBy[row], sizeBy[row + 4], sizeBy[row + 8], sizeBy[row + 12]]);
  const eye = intersectPlanes(x, y, w);
  return { eye, scale: eye ? lengthOf(cross(y, w)) / dot(w, w) : lengthOf(y) / Math.abs(w[3]) };
}

/** A mesh's matrix. It is the same object for as long as that is unchanged. */
export class Model {
  readonly isAffine: boolean;
  readonly isTestable: boolean;
  /** How far the engine's rounding of its translation, and ours, may move a vertex. */
  readonly rounding: number;

  constructor(readonly matrix: number[]) {
    this.isAffine = matrix[3] === 0 && matrix[7] === 0 && matrix[11] === 0 && matrix[15] === 1;
    this.isTestable = matrix.every((value) => Math.abs(value) < LARGEST);
    this.rounding = ROUNDING * translationOf(matrix);
  }
}

export function translationOf(matrix: ArrayLike<number>): number {
  return Math.abs(matrix[12]) + Math.abs(matrix[13]) + Math.abs(matrix[14]);
}

export const IDENTITY = /* @__PURE__ */ new Model([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);

/** No vector shrinks to less than this share of its length (Gershgorin's bound, exact without shear). */
export function leastStretchOf(matrix: number[]): number {
  const columns = [0, 4, 8].map((at) => xyz(matrix, at));
  const bounds = columns.map(
    (a, k) => dot(a, a) - Math.abs(dot(a, columns[(k + 1) % 3])) - Math.abs(dot(a, columns[(k + 2) % 3])),
  );
  return Math.sqrt(Math.max(Math.min(...bounds), 0));
}
