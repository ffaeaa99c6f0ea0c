// One ray or point against one volume.
import { isDop, type Kind } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import type { Volume } from '../kinds/types.js';
import { ROUNDING } from '../math/rounding.js';
import { lengthOf, type Vector, xyz } from '../math/vector.js';
import { boundsOf, stateOf } from './volume.js';

/** Only tMax may be infinite. */
export function isValidRay(ray: Vector): boolean {
  return Array.from(ray).slice(0, 7).every(Number.isFinite) && !Number.isNaN(ray[7]);
}

/** The distance at which a ray of 8 numbers first is in a volume, or Infinity if it never is. */
export function rayDistance(kind: Kind, volume: Volume, ray: Vector): number {
  return stateOf(kind, volume) === 'solid' && isValidRay(ray) ? solidRayDistance(kind, volume, ray) : Infinity;
}

export function solidRayDistance(kind: Kind, volume: Volume, ray: Vector): number {
  const [origin, tMin, direction, tMax] = [xyz(ray), ray[3], xyz(ray, 4), ray[7]];
  const box = boundsOf(kind, volume);
  // Slabs may be endless, so only their nearest part counts toward the doubt.
  const isSlabs = kind === 'aabb' || isDop(kind);
  const offsets = origin.map((part, k) =>
    isSlabs ? Math.max(box[k] - part, part - box[k + 3], 0) : Math.max(part - box[k], box[k + 3] - part),
  );
  // A k-DOP's slanted slabs take sums of the origin's coordinates.
  const doubt = ROUNDING * (Math.max(...offsets) + (isDop(kind) ? lengthOf(origin) / 100 : 0));
  const [enter, exit] = REFERENCES[kind].crossing(volume, origin, direction, doubt);
  // Bounds that were not rounded are crossed with no padding, so that a ray which leaves a face by a hair has left it.
  const [enterBox, exitBox] = REFERENCES.aabb.crossing(
    box,
    origin,
    direction,
    kind === 'sphere' || kind === 'obb' ? doubt : 0,
  );
  const [first, last] = [Math.max(enter, enterBox, tMin), Math.min(exit, exitBox, tMax)];
  if (first === Infinity || first - last > ROUNDING * Math.abs(first) || tMin > tMax) return Infinity;
  // The padding must not decide between volumes that are equally far, so only float32's digits are kept.
  return first === tMin ? tMin : Math.min(Math.fround(first), tMax);
}

/** How far a point is from a volume: 0 inside it, and Infinity from an empty one. */
export function pointDistance(kind: Kind, volume: Volume, point: Vector): number {
  return stateOf(kind, volume) === 'solid' ? REFERENCES[kind].distanceTo(volume, point) : Infinity;
}
