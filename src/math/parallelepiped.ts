// Boxes of any shape, as a centre plus each half-axis times something from -1 to 1.
import { combine, cross, dot, lengthOf, reject, unit, type Vector, WORLD_AXES, xyz } from './vector.js';

export function halfAxesOf(obb: Vector): number[][] {
  return [xyz(obb, 3), xyz(obb, 6), xyz(obb, 9)];
}

/** Bit k of a corner's index picks the sign of half-axis k. */
export function cornersOfBox(center: Vector, halfAxes: readonly Vector[]): number[][] {
  return Array.from({ length: 8 }, (_, index) =>
    halfAxes.reduce<number[]>((corner, axis, k) => combine(corner, 1, axis, (index >> k) & 1 ? 1 : -1), xyz(center)),
  );
}

export function reachAlong(halfAxes: readonly Vector[], direction: Vector): number {
  return halfAxes.reduce<number>((sum, axis) => sum + Math.abs(dot(axis, direction)), 0);
}

/**
 * The unit normal of every two half-axes: for two boxes, the 15 axes of the separating axis test. The world's
 * axes join in, to close the sides of a box that is flat, a line or a point.
 */
export function faceNormals(halfAxes: readonly Vector[]): number[][] {
  const directions = [...halfAxes.map(unit).filter((axis) => axis !== null), ...WORLD_AXES];
  const normals = directions.flatMap((a, k) => directions.slice(0, k).map((b) => unit(cross(a, reject(b, a)))));
  return normals.filter((normal) => normal !== null);
}

/** The distance from `offset` to a box at the origin: the least over its inside, faces, edges and corners. */
export function distanceToBox(offset: Vector, halfAxes: readonly Vector[]): number {
  let least = Infinity;
  for (let feature = 0; feature < 3 ** halfAxes.length; feature++) {
    const sides = halfAxes.map((_, k) => (Math.floor(feature / 3 ** k) % 3) - 1);
    const free = halfAxes.filter((_, k) => sides[k] === 0);
    if (free.length > 3) continue;
    const rest = halfAxes.reduce<Vector>((point, axis, k) => combine(point, 1, axis, -sides[k]), offset);
    const weights = leastSquares(free, rest).map((weight) => Math.max(-1, Math.min(weight, 1)));
    least = Math.min(
      least,
      lengthOf(free.reduce<Vector>((point, axis, k) => combine(point, 1, axis, -weights[k]), rest)),
    );
  }
  return least;
}

/** The weights whose mix of `vectors` comes closest to `target`, by Gram-Schmidt. A redundant vector gets 0. */
export function leastSquares(vectors: readonly Vector[], target: Vector): number[] {
  if (vectors.length === 0) return [];
  const [first, ...others] = vectors;
  const along = unit(first);
  if (!along) return [0, ...leastSquares(others, target)];
  const across = others.map((v) => (lengthOf(reject(v, along)) > 1e-14 * lengthOf(v) ? reject(v, along) : [0, 0, 0]));
  const weights = leastSquares(across, reject(target, along));
  const left = others.reduce<number>((sum, v, k) => sum - weights[k] * dot(v, along), dot(target, along));
  return [left / lengthOf(first), ...weights];
}

/** Right-handed orthonormal axes, each along its half-axis as far as the longer ones allow. */
export function frameOf(halfAxes: readonly Vector[]): number[][] {
  const [i, j, k] = [0, 1, 2].sort((a, b) => lengthOf(halfAxes[b]) - lengthOf(halfAxes[a]));
  const first = unit(halfAxes[i]) ?? WORLD_AXES[i];
  const hint = [halfAxes[j], halfAxes[k], WORLD_AXES[j], WORLD_AXES[k]].find(
    (v) => lengthOf(reject(v, first)) > 1e-9 * lengthOf(v),
  );
  const third = unit(cross(first, hint as Vector)) as number[];
  const frame: number[][] = [];
  frame[i] = first;
  frame[j] = unit(cross(third, first)) as number[];
  frame[k] = cross(frame[(k + 1) % 3], frame[(k + 2) % 3]);
  return frame;
}
