// A part in the world, and what can be asked of it at a point.
import { type TriangleMesh, triangleCountOf } from '../../arguments/meshes.js';
import { TRIANGLE_REFERENCE } from '../../kinds/triangle.js';
import { type PartScale, scaleOfPart } from '../../math/clash-lengths.js';
import type { Slab } from '../../math/crossing.js';
import { boxAround } from '../../math/mesh-box.js';
import { reachAlong } from '../../math/parallelepiped.js';
import { type Enclosure, enclosureOf } from '../../math/shells.js';
import { combine, cross, distance, dot, unit, type Vector, WORLD_AXES, xyz } from '../../math/vector.js';
import { windingNumber } from '../../math/winding.js';
import { placedTriangle } from '../parts.js';
import { closestOn, type Facet, facetOf } from './facets.js';

export interface Surface extends PartScale {
  count: number;
  triangles: number[][];
  /** The AABBs of its triangles, and of the whole. */
  bounds: Float64Array;
  whole: Float64Array;
  /** What these share is its mesh's box, under its matrix. */
  slabs: Slab[];
  facetAt(triangle: number): Facet;
  facets(): Facet[];
  enclosure(): Enclosure;
  /** The magnitude of its winding number. */
  windingAt(point: Vector): number;
}

/** A part's inside is where its winding number's magnitude is over this. */
export const INSIDE = 0.75;

/** The mesh must have a triangle. */
export function surfaceOf(mesh: TriangleMesh, matrix: Vector): Surface {
  const count = triangleCountOf(mesh);
  const triangles = Array.from({ length: count }, (_, triangle) => placedTriangle(mesh, triangle, matrix));
  const bounds = new Float64Array(6 * count);
  const whole = new Float64Array(6).fill(Infinity, 0, 3).fill(-Infinity, 3);
  for (const [triangle, corners] of triangles.entries()) {
    TRIANGLE_REFERENCE.boundsOf(corners).forEach((bound, k) => {
      bounds[6 * triangle + k] = bound;
      whole[k] = k < 3 ? Math.min(whole[k], bound) : Math.max(whole[k], bound);
    });
  }
  const box = boxAround(mesh);
  const columns = [0, 4, 8].map((at) => xyz(matrix, at));
  const center = columns.reduce((sum, column, k) => combine(sum, 1, column, box.center[k]), xyz(matrix, 12));
  const halfAxes = columns.map((column, k) => combine(column, box.half[k]));
  const slabs = columns.map((_, k) => {
    const normal = unit(cross(columns[(k + 1) % 3], columns[(k + 2) % 3])) ?? WORLD_AXES[k];
    const [middle, reach] = [dot(normal, center), reachAlong(halfAxes, normal)];
    return { normal, lo: middle - reach, hi: middle + reach };
  });

  const made: Facet[] = [];
  let [all, enclosure]: [Facet[]?, Enclosure?] = [];
  const facetAt = (triangle: number) => (made[triangle] ??= facetOf(triangles[triangle]));
  return {
    ...scaleOfPart(box, matrix, 0),
    count,
    triangles,
    bounds,
    whole,
    slabs,
    facetAt,
    facets: () => (all ??= Array.from({ length: count }, (_, triangle) => facetAt(triangle))),
    enclosure: () => (enclosure ??= enclosureOf(mesh, box)),
    windingAt: (point) => Math.abs(windingNumber(triangles, point)),
  };
}

export function nearestOf(facets: Facet[], point: Vector): { facet: Facet; foot: Vector; gap: number } {
  let nearest = { facet: facets[0], foot: point, gap: Infinity };
  for (const facet of facets) {
    if (distance(facet.center, point) - facet.radius >= nearest.gap) continue;
    const foot = closestOn(facet, point);
    if (distance(foot, point) < nearest.gap) nearest = { facet, foot, gap: distance(foot, point) };
  }
  return nearest;
}

export function boundsWithin(a: Float64Array, i: number, b: Float64Array, j: number, gap: number): boolean {
  for (let k = 0; k < 3; k++) if (a[i + k] - b[j + k + 3] > gap || b[j + k] - a[i + k + 3] > gap) return false;
  return true;
}

/** Every two triangles whose AABBs are within `gap()` of each other, lowest first. */
export function* trianglePairs(a: Surface, b: Surface, gap: () => number): Generator<[number, number]> {
  const near = (own: Surface, other: Surface) =>
    [...Array(own.count).keys()].filter((triangle) => boundsWithin(own.bounds, 6 * triangle, other.whole, 0, gap()));
  const others = near(b, a);
  for (const s of near(a, b))
    for (const t of others) if (boundsWithin(a.bounds, 6 * s, b.bounds, 6 * t, gap())) yield [s, t];
}
