// Triangles with their planes, and convex polygons cut by those.
import type { Slab } from '../../math/crossing.js';
import { intersectLines3 } from '../../math/lines.js';
import { frameOf } from '../../math/parallelepiped.js';
import { cornersOf, edgesOf, slabsOf } from '../../math/triangle.js';
import { combine, cross, distance, dot, lengthOf, unit, type Vector } from '../../math/vector.js';

/** Corners in order. Two make a segment, and one a point. */
export type Polygon = Vector[];

export interface Facet {
  corners: Polygon;
  edges: Vector[];
  /** Orthonormal: along the longest edge, across it, and the normal. A segment or a point has some made up. */
  frame: Vector[];
  /** Whether it is wide enough for its normal to be its own. */
  hasArea: boolean;
  /** What these share is the triangle. The first is along its normal. */
  slabs: Slab[];
  center: Vector;
  radius: number;
}

export function facetOf(triangle: Vector): Facet {
  const corners = cornersOf(triangle);
  const edges = edgesOf(corners);
  const frame = frameOf([...edges].sort((a, b) => lengthOf(b) - lengthOf(a)));
  const across = edges.map((edge) => unit(cross(edge, frame[2])) ?? frame[1]);
  const slabs = slabsOf(corners, [frame[2], ...across, frame[0]] as number[][]);
  const [width, length] = slabsOf(corners, [frame[1], frame[0]]).map(({ lo, hi }) => hi - lo);
  return { corners, edges, frame, hasArea: width > 1e-7 * length, slabs, ...ballAround(corners) };
}

export function ballAround(polygon: Polygon): { center: Vector; radius: number } {
  const center = polygon.reduce((sum, corner) => combine(sum, 1, corner, 1 / polygon.length), [0, 0, 0]);
  return { center, radius: Math.max(...polygon.map((corner) => distance(corner, center))) };
}

export function closestOn({ corners, edges, hasArea, slabs }: Facet, point: Vector): Vector {
  const isBetween = ({ normal, lo, hi }: Slab) => dot(normal, point) >= lo && dot(normal, point) <= hi;
  if (hasArea && isBetween(slabs[1]) && isBetween(slabs[2]) && isBetween(slabs[3]))
    return combine(point, 1, slabs[0].normal, slabs[0].lo - dot(slabs[0].normal, point));
  let closest = corners[0];
  for (let k = 0; k < 3; k++) {
    const [from, edge] = [corners[k], edges[k]];
    const along = (point[0] - from[0]) * edge[0] + (point[1] - from[1]) * edge[1] + (point[2] - from[2]) * edge[2];
    const onEdge = along > 0 ? combine(from, 1, edge, Math.min(along / dot(edge, edge), 1)) : from;
    if (distance(onEdge, point) < distance(closest, point)) closest = onEdge;
  }
  return closest;
}

/** The gap between two triangles, and the point midway across it. */
export function gapBetween(first: Facet, second: Facet): { gap: number; point: Vector } {
  let best = { gap: Infinity, point: first.center };
  for (const [own, other] of [
    [first, second],
    [second, first],
  ]) {
    const { normal, lo } = other.slabs[0];
    for (const [k, edge] of own.edges.entries()) {
      const from = own.corners[k];
      const nearEdges = other.edges.map((way, j) => intersectLines3(from, edge, other.corners[j], way));
      const shares = [
        0,
        (lo - dot(normal, from)) / dot(normal, edge),
        ...nearEdges.map((at) => ('s' in at ? at.s : 0)),
      ];
      for (const share of shares.filter((value) => value >= 0 && value < 1)) {
        const point = combine(from, 1, edge, share);
        const foot = closestOn(other, point);
        if (distance(point, foot) < best.gap)
          best = { gap: distance(point, foot), point: combine(point, 0.5, foot, 0.5) };
      }
    }
  }
  return best;
}

/** The part of a polygon where dot(normal, p) is at most `most`. */
export function below(polygon: Polygon, normal: Vector, most: number): Polygon {
  const heights = polygon.map((corner) => dot(normal, corner) - most);
  if (heights.every((height) => height <= 0)) return polygon;
  return polygon.flatMap((corner, k) => {
    const next = (k + 1) % polygon.length;
    const kept = heights[k] <= 0 ? [corner] : [];
    if (heights[k] * heights[next] >= 0) return kept;
    const share = heights[k] / (heights[k] - heights[next]);
    return [...kept, combine(corner, 1 - share, polygon[next], share)];
  });
}

export function above(polygon: Polygon, normal: Vector, least: number): Polygon {
  return below(polygon, combine(normal, -1), -least);
}

/** The part of a polygon in all of some slabs, each widened by `padding`. */
export function within(polygon: Polygon, slabs: Slab[], padding: number): Polygon {
  let left = polygon;
  for (const { normal, lo, hi } of slabs)
    if (left.length > 0) left = above(below(left, normal, hi + padding), normal, lo - padding);
  return left;
}
