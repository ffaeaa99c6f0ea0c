import { combine, cross, dot, lengthOf } from '../math/vector.js';

/** The points origin + t * direction, for t from start to end (possibly infinite), where two planes meet. */
export interface Edge {
  origin: number[];
  direction: number[];
  start: number;
  end: number;
  planes: [number, number];
}

/** The edges of the region in front of all the planes: each two planes' line, cut by the others. */
export function edgesOfRegion(planes: readonly number[][]): Edge[] {
  const edges: Edge[] = [];
  planes.forEach((a, i) => {
    for (let j = i + 1; j < planes.length; j++) {
      const b = planes[j];
      const sine = lengthOf(cross(a, b));
      if (sine < 1e-14) continue;
      const direction = combine(cross(a, b), 1 / sine);
      const origin = combine(cross(direction, b), a[3] / sine, cross(a, direction), b[3] / sine);
      const edge: Edge = { origin, direction, start: -Infinity, end: Infinity, planes: [i, j] };
      planes.forEach((plane, k) => {
        if (k !== i && k !== j) cut(edge, plane);
      });
      if (edge.start <= edge.end) edges.push(edge);
    }
  });
  return edges;
}

// Rounding errs toward a longer edge, since a missing one could lose a visible object.
function cut(edge: Edge, plane: number[]): void {
  const height = dot(plane, edge.origin) + plane[3] + 1e-13 * (lengthOf(edge.origin) + Math.abs(plane[3]));
  const slope = dot(plane, edge.direction);
  if (slope > 1e-15) edge.start = Math.max(edge.start, -height / slope);
  else if (slope < -1e-15) edge.end = Math.min(edge.end, -height / slope);
  else if (height < 0) edge.end = Number.NaN;
}

/** The AABB of the edges, as min xyz and max xyz. */
export function boundsOfEdges(edges: readonly Edge[]): number[] {
  const bounds = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (const { origin, direction, start, end } of edges) {
    for (let k = 0; k < 3; k++) {
      for (const t of [start, end]) {
        const coordinate = origin[k] + (direction[k] === 0 ? 0 : direction[k] * t);
        bounds[k] = Math.min(bounds[k], coordinate);
        bounds[k + 3] = Math.max(bounds[k + 3], coordinate);
      }
    }
  }
  return bounds;
}
