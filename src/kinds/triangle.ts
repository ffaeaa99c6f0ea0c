// Three corners, which may be in line or coincide. It is empty if the first x is +Infinity.
import { transformPoint } from '../math/affine.js';
import { crossingOfSlabs } from '../math/crossing.js';
import { ROUNDING } from '../math/rounding.js';
import { closestOnTriangle, cornersOf, slabsOf } from '../math/triangle.js';
import { combine, dot, lengthOf, type Vector, WORLD_AXES } from '../math/vector.js';
import { finiteState } from './finite.js';
import type { KindInfo, KindReference } from './types.js';

export const TRIANGLE = {
  floats: 9,
  name: 'Triangle',
  shape: 'Triangle',
  isItsBounds: false,
  hasAxes: false,
} as const satisfies KindInfo;

export const TRIANGLE_REFERENCE: KindReference = {
  directions: WORLD_AXES,
  empty: () => [Infinity, ...Array<number>(TRIANGLE.floats - 1).fill(0)],
  stateOf: finiteState,
  boundsOf: (t) => [Math.min, Math.max].flatMap((most) => [0, 1, 2].map((k) => most(t[k], t[3 + k], t[6 + k]))),
  support: (triangle, direction, rounding) =>
    Math.max(
      ...cornersOf(triangle).map(
        (corner) => dot(corner, direction) + rounding * lengthOf(corner) * lengthOf(direction),
      ),
    ),
  touchesRegion: (triangle, planes) => planes.reduce<Vector[]>(partInFront, cornersOf(triangle)).length > 0,
  distanceTo: (triangle, point) => closestOnTriangle(triangle, point).distance,
  crossing: (triangle, origin, direction, padding) =>
    crossingOfSlabs(slabsOf(cornersOf(triangle, origin)), [0, 0, 0], direction, padding),
  transform: (triangle, affine) => cornersOf(triangle).flatMap((corner) => transformPoint(corner, affine).position),
};

/** What a plane leaves of a convex polygon. */
function partInFront(polygon: Vector[], plane: Vector): Vector[] {
  const heights = polygon.map((corner) => dot(plane, corner) + plane[3] + ROUNDING * lengthOf(corner));
  return polygon.flatMap((corner, k) => {
    const next = (k + 1) % polygon.length;
    const share = heights[k] / (heights[k] - heights[next]);
    const crosses = heights[k] < 0 !== heights[next] < 0;
    return [
      ...(heights[k] < 0 ? [] : [corner]),
      ...(crosses ? [combine(corner, 1 - share, polygon[next], share)] : []),
    ];
  });
}
