import { cross, dot, type Vector } from './vector.js';

/** The share of all directions from `point` that meet a triangle of nine numbers; negative if they meet its front. */
export function triangleWinding(triangle: Vector, point: Vector): number {
  const [a, b, c] = [0, 3, 6].map((at) => [
    triangle[at] - point[0],
    triangle[at + 1] - point[1],
    triangle[at + 2] - point[2],
  ]);
  const [toA, toB, toC] = [a, b, c].map((corner) => Math.sqrt(dot(corner, corner)));
  // Van Oosterom and Strackee (1983).
  const cosine = toA * toB * toC + dot(a, b) * toC + dot(b, c) * toA + dot(c, a) * toB;
  const sine = dot(a, cross(b, c));
  return sine === 0 ? 0 : Math.atan2(sine, cosine) / (2 * Math.PI);
}

/** How often some triangles wrap a point: 1 inside a closed surface whose fronts face out, and 0 outside it. */
export function windingNumber(triangles: readonly Vector[], point: Vector): number {
  return triangles.reduce((sum: number, triangle) => sum + triangleWinding(triangle, point), 0);
}
