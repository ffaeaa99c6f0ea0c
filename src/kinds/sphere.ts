// Centre xyz and radius. It is empty if the radius is negative.
import { type Affine, transformPoint } from '../math/affine.js';
import { crossingOfBall } from '../math/crossing.js';
import { eigenSymmetric } from '../math/eigen.js';
import { nearestPointWithin } from '../math/nearest-point.js';
import { ROUNDING, roundUpToFloat32 } from '../math/rounding.js';
import { farthestFrom, smallestSphereCenter } from '../math/smallest-sphere.js';
import { combine, distance, dot, lengthOf, type Vector, WORLD_AXES, xyz } from '../math/vector.js';
import type { KindInfo, KindReference, Volume } from './types.js';

export const SPHERE = {
  floats: 4,
  name: 'Sphere',
  shape: 'Sphere',
  isItsBounds: false,
  hasAxes: false,
  fittedFrom: 'sphere search',
} as const satisfies KindInfo;

export const SPHERE_REFERENCE: KindReference = {
  directions: WORLD_AXES,
  empty: () => [0, 0, 0, -1],
  stateOf(numbers) {
    if (numbers[3] < 0) return 'empty';
    return numbers.every(Number.isFinite) ? 'solid' : 'invalid';
  },
  boundsOf: (sphere) => [-1, 1].flatMap((side) => xyz(sphere).map((center) => center + side * sphere[3])),
  support(sphere, direction, rounding) {
    const reach = sphere[3] * lengthOf(direction);
    return dot(sphere, direction) + reach + rounding * (reach + lengthOf(sphere) * lengthOf(direction));
  },
  touchesRegion(sphere, planes) {
    const nearest = nearestPointWithin(planes, xyz(sphere));
    const reach = sphere[3] + ROUNDING * (sphere[3] + lengthOf(sphere));
    return nearest !== null && lengthOf(combine(nearest, 1, sphere, -1)) <= reach;
  },
  distanceTo: (sphere, point) => Math.max(distance(sphere, point) - sphere[3], 0),
  crossing: (sphere, origin, direction, padding) => crossingOfBall(sphere, sphere[3] + padding, origin, direction),
  fit: fitSphere,
  transform: transformSphere,
  enclose: encloseSpheres,
  grow: (sphere, by) => [...xyz(sphere), roundUpToFloat32(sphere[3] + lengthOf(by))],
};

function fitSphere(points: readonly Vector[]): number[] {
  const center = Array.from(smallestSphereCenter(points), Math.fround);
  return [...center, roundUpToFloat32(distance(farthestFrom(center, points), center) * (1 + ROUNDING))];
}

function transformSphere(sphere: Volume, affine: Affine): number[] {
  const [x, y, z] = affine.columns;
  const stretch = Math.sqrt(
    eigenSymmetric([dot(x, x), dot(x, y), dot(x, z), dot(y, y), dot(y, z), dot(z, z)]).values[0],
  );
  const { position, error } = transformPoint(sphere, affine);
  return [...position, roundUpToFloat32((sphere[3] * stretch + lengthOf(error)) * (1 + ROUNDING))];
}

function encloseSpheres(a: Volume, b: Volume): number[] {
  const apart = distance(a, b);
  const share = apart > 0 ? Math.min(Math.max((apart + b[3] - a[3]) / (2 * apart), 0), 1) : 0;
  const center = combine(xyz(a), 1 - share, b, share).map(Math.fround);
  return [
    ...center,
    roundUpToFloat32(Math.max(distance(center, a) + a[3], distance(center, b) + b[3]) * (1 + ROUNDING)),
  ];
}
