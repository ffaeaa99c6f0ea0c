// Centre xyz and three half-axis vectors. It is empty if the centre's x is +Infinity.

import { type Affine, transformPoint } from '../math/affine.js';
import { crossingOfSlabs } from '../math/crossing.js';
import { eigenSymmetric } from '../math/eigen.js';
import { momentsOf } from '../math/moments.js';
import { nearestPointWithin } from '../math/nearest-point.js';
import { cornersOfBox, distanceToBox, faceNormals, frameOf, halfAxesOf, reachAlong } from '../math/parallelepiped.js';
import { ROUNDING, roundUpToFloat32 } from '../math/rounding.js';
import { tightFrame } from '../math/tight-frame.js';
import { combine, cross, dot, lengthOf, unit, type Vector, WORLD_AXES, xyz } from '../math/vector.js';
import { finiteState } from './finite.js';
import type { KindInfo, KindReference, Volume } from './types.js';

export const OBB = {
  floats: 12,
  name: 'Obb',
  shape: 'Obb',
  isItsBounds: false,
  hasAxes: true,
  fittedFrom: 'box search',
} as const satisfies KindInfo;

export const OBB_REFERENCE: KindReference = {
  directions: WORLD_AXES,
  empty: () => [Infinity, ...Array<number>(OBB.floats - 1).fill(0)],
  stateOf: finiteState,
  boundsOf(obb) {
    const reach = (k: number) => Math.abs(obb[3 + k]) + Math.abs(obb[6 + k]) + Math.abs(obb[9 + k]);
    return [-1, 1].flatMap((side) => [0, 1, 2].map((k) => obb[k] + side * reach(k)));
  },
  support,
  touchesRegion(obb, planes) {
    const faces = faceNormals(halfAxesOf(obb)).flatMap((normal) =>
      [-1, 1].map((side) => [...combine(normal, side), support(obb, combine(normal, -side), ROUNDING)]),
    );
    return nearestPointWithin([...planes, ...faces], [0, 0, 0]) !== null;
  },
  distanceTo(obb, point) {
    const halfAxes = halfAxesOf(obb);
    const distance = distanceToBox(combine(xyz(point), 1, obb, -1), halfAxes);
    return distance > ROUNDING * Math.hypot(...halfAxes.flat()) ? distance : 0;
  },
  crossing(obb, origin, direction, padding) {
    const halfAxes = halfAxesOf(obb);
    const slabs = faceNormals(halfAxes).map((normal) => {
      const reach = reachAlong(halfAxes, normal);
      return { normal, lo: -reach, hi: reach };
    });
    return crossingOfSlabs(slabs, combine(xyz(origin), 1, obb, -1), direction, padding);
  },
  fit(points, method) {
    const { vectors } = eigenSymmetric(momentsOf(points).slice(3));
    return encloseAlong(method === 'pca' ? vectors : tightFrame(points, vectors), points);
  },
  transform: transformObb,
  enclose: encloseObbs,
  grow(obb, by) {
    const offsets = cornersOfBox(
      [0, 0, 0],
      WORLD_AXES.map((axis, k) => combine(axis, by[k])),
    );
    const corners = cornersOfBox(obb, halfAxesOf(obb)).flatMap((corner) =>
      offsets.map((offset) => combine(corner, 1, offset, 1)),
    );
    return encloseAlong(frameOf(halfAxesOf(obb)), corners);
  },
};

function support(obb: Volume, direction: Vector, rounding: number): number {
  const reach = reachAlong(halfAxesOf(obb), direction);
  return dot(obb, direction) + reach + rounding * (reach + lengthOf(obb) * lengthOf(direction));
}

/** A box along orthonormal axes that holds the points even after it has been rounded to float32. */
function encloseAlong(frame: readonly Vector[], points: readonly Vector[]): number[] {
  const about = (center: Vector) =>
    frame.map((axis) => {
      let [lo, hi] = [Infinity, -Infinity];
      for (const point of points) {
        const height = dot(combine(point, 1, center, -1), axis);
        [lo, hi] = [Math.min(lo, height), Math.max(hi, height)];
      }
      return { middle: (lo + hi) / 2, half: Math.max(hi, -lo) };
    });
  const center = about(points[0])
    .reduce<number[]>((sum, { middle }, k) => combine(sum, 1, frame[k], middle), xyz(points[0]))
    .map(Math.fround);
  const halves = about(center).map(({ half }) => half);
  // Rounding one half-axis tilts the faces of the others, by up to half a unit in the last place of each number.
  const magnitudes = frame.map((axis) => xyz(axis).map(Math.abs));
  const shifts = magnitudes.reduce((sum, axis, k) => combine(sum, 1, axis, halves[k] * 2 ** -22), [0, 0, 0]);
  const subnormal = halves.some((half) => half > 0) ? 2 ** -120 : 0;
  return [
    ...center,
    ...frame.flatMap((axis, k) => combine(axis, roundUpToFloat32(halves[k] + dot(shifts, magnitudes[k]) + subnormal))),
  ];
}

function transformObb(obb: Volume, affine: Affine): number[] {
  const center = transformPoint(obb, affine);
  const images = halfAxesOf(obb).map((axis) =>
    affine.columns.reduce((sum, column, k) => combine(sum, 1, column, axis[k]), [0, 0, 0]),
  );
  const size = images.reduce((sum, axis) => sum + lengthOf(axis), 0);
  // What rounding the centre and the half-axes may lose, on each world axis.
  const error = center.error.map(
    (drift, k) => drift + 2 ** -22 * images.reduce((sum, axis) => sum + Math.abs(axis[k]), 0) + 1e-9 * size + 2 ** -120,
  );
  const own = images.map((axis) => unit(axis) ?? [0, 0, 0]);
  const directions = Math.abs(dot(own[0], cross(own[1], own[2]))) > 2 ** -9 ? own : frameOf(images);
  const halfAxes = directions.map((direction, k) => {
    const normal = cross(directions[(k + 1) % 3], directions[(k + 2) % 3]);
    const padding = 1.01 * dot(normal.map(Math.abs), error) + 2 ** -12 * lengthOf(normal) * lengthOf(error);
    return combine(direction, (reachAlong(images, normal) + padding) / Math.abs(dot(normal, direction)));
  });
  return [...center.position, ...halfAxes.flat()];
}

/** Along the first box's axes or along the way to the second, whichever gives the smaller surface. */
function encloseObbs(a: Volume, b: Volume): number[] {
  const corners = [a, b].flatMap((obb) => cornersOfBox(obb, halfAxesOf(obb)));
  const [longest] = halfAxesOf(a).sort((u, v) => lengthOf(v) - lengthOf(u));
  const guides = [halfAxesOf(a), [combine(xyz(b), 0.5, a, -0.5), longest, [0, 0, 0]]];
  const surfaceOf = (obb: Volume) =>
    halfAxesOf(obb).reduce((sum, axis, k, all) => sum + lengthOf(cross(axis, all[(k + 1) % 3])), 0);
  return guides.map((guide) => encloseAlong(frameOf(guide), corners)).sort((u, v) => surfaceOf(u) - surfaceOf(v))[0];
}
