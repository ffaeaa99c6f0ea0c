import { ROUNDING } from './rounding.js';
import { combine, dot, lengthOf, reject, type Vector } from './vector.js';

/**
 * The point nearest to `start` that is in front of all the planes, which have unit normals; null if there is none.
 * If a plane cuts off the best point so far, the next best lies on that plane (Seidel, 1991). `fixed` holds
 * orthonormal directions in which the search may no longer move.
 */
export function nearestPointWithin(planes: readonly Vector[], start: Vector, fixed: Vector[] = []): Vector | null {
  let nearest: Vector | null = start;
  for (const [index, plane] of planes.entries()) {
    const doubt = ROUNDING * (lengthOf(nearest) + lengthOf(start) + Math.abs(plane[3]));
    if (dot(plane, nearest) + plane[3] >= -doubt) continue;
    // Twice over, because nearly parallel planes leave little but rounding the first time.
    const free = [...fixed, ...fixed].reduce<Vector>(reject, [plane[0], plane[1], plane[2]]);
    const sine = lengthOf(free);
    if (sine < 1e-14) return null;
    const direction = combine(free, 1 / sine);
    const onPlane = combine(start, 1, direction, -(dot(plane, start) + plane[3]) / sine);
    nearest = nearestPointWithin(planes.slice(0, index), onPlane, [...fixed, direction]);
    if (!nearest) return null;
  }
  return nearest;
}
