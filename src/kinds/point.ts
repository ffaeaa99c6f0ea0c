// Just xyz. It is empty if x is +Infinity.
import { transformPoint } from '../math/affine.js';
import { WORLD_AXES, xyz } from '../math/vector.js';
import { finiteState } from './finite.js';
import { SPHERE_REFERENCE as SPHERE } from './sphere.js';
import type { KindInfo, KindReference, Volume } from './types.js';

export const POINT = {
  floats: 3,
  name: 'Point',
  shape: 'Point',
  isItsBounds: true,
  hasAxes: false,
} as const satisfies KindInfo;

export function asSphere(point: Volume): number[] {
  return [...xyz(point), 0];
}

export const POINT_REFERENCE: KindReference = {
  directions: WORLD_AXES,
  empty: () => [Infinity, 0, 0],
  stateOf: finiteState,
  boundsOf: (point) => [...xyz(point), ...xyz(point)],
  support: (point, ...rest) => SPHERE.support(asSphere(point), ...rest),
  touchesRegion: (point, planes) => SPHERE.touchesRegion(asSphere(point), planes),
  distanceTo: (point, other) => SPHERE.distanceTo(asSphere(point), other),
  crossing: (point, ...rest) => SPHERE.crossing(asSphere(point), ...rest),
  transform: (point, affine) => transformPoint(point, affine).position,
};
