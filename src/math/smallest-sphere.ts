import { leastSquares } from './parallelepiped.js';
import { combine, distance, dot, lengthOf, type Vector } from './vector.js';

export function farthestFrom(center: Vector, points: readonly Vector[]): Vector {
  return points.reduce((far, point) => (distance(point, center) > distance(far, center) ? point : far));
}

/**
 * The centre of the smallest sphere around the points. At most four of them hold it in place, so it adds the
 * farthest point to those and tries every subset, until nothing is outside (Elzinga and Hearn, 1972).
 */
export function smallestSphereCenter(points: readonly Vector[]): Vector {
  let best = { center: points[0], radius: 0, holders: [points[0]] };
  for (let step = 0; step < 200; step++) {
    const farthest = farthestFrom(best.center, points);
    if (distance(farthest, best.center) <= best.radius * (1 + 1e-10)) break;
    const { holders: earlier } = best;
    best = { ...best, radius: Infinity };
    for (let subset = 0; subset < 2 ** earlier.length; subset++) {
      const holders = [farthest, ...earlier.filter((_, k) => (subset >> k) & 1)];
      if (holders.length > 4) continue;
      const center = circumcenter(holders);
      const radius = distance(farthestFrom(center, [farthest, ...earlier]), center);
      if (radius < best.radius) best = { center, radius, holders };
    }
  }
  return best.center;
}

/** The point of the points' line, plane or space that is equally far from them all. */
function circumcenter([first, ...others]: Vector[]): Vector {
  const spokes = others.map((point) => combine(point, 1, first, -1));
  const padded = (row: number[]) => [...row, 0, 0, 0].slice(0, 3);
  const gram = spokes.map((a) => padded(spokes.map((b) => dot(a, b))));
  const weights = leastSquares(gram, padded(spokes.map((spoke) => lengthOf(spoke) ** 2 / 2)));
  return spokes.reduce<Vector>((center, spoke, k) => combine(center, 1, spoke, weights[k]), first);
}
