import type { Vector } from './vector.js';

/** The mean xyz, then the covariance xx xy xz yy yz zz, divided by n. */
export function momentsOf(points: readonly Vector[]): number[] {
  const average = (value: (point: Vector) => number) =>
    points.reduce<number>((sum, point) => sum + value(point), 0) / (points.length || 1);
  const mean = [0, 1, 2].map((k) => average((point) => point[k]));
  const covariance = [0, 1, 2].flatMap((i) =>
    [0, 1, 2].slice(i).map((j) => average((point) => (point[i] - mean[i]) * (point[j] - mean[j]))),
  );
  return [...mean, ...covariance];
}
