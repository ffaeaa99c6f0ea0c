// Frustum tests on one volume.
import { checkFrustum, type Frustum } from '../frustum/frustum.js';
import { isDop, type Kind } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import type { Volume } from '../kinds/types.js';
import { ROUNDING } from '../math/rounding.js';
import { combine, dot, intersectPlanes, lengthOf, reject, unitPlane, type Vector, xyz } from '../math/vector.js';
import { boundsOf, stateOf, support } from './volume.js';

/** The cheap test: false only if one plane has the whole volume behind it, or the volume is empty. */
export function passesPlanes(kind: Kind, volume: Volume, view: Frustum): boolean {
  if (stateOf(kind, volume) !== 'solid') return false;
  if (isDop(kind) && !passesPlanes('aabb', boundsOf(kind, volume), view)) return false;
  return checkFrustum('view', view).planes.every((plane) => support(kind, volume, plane) + plane[3] >= 0);
}

/** The exact test: whether the volume and the frustum share a point. */
export function touchesFrustum(kind: Kind, volume: Volume, view: Frustum): boolean {
  return classifyVolume(kind, volume, view) !== 0;
}

/** 0 outside, 1 intersecting, 2 inside. */
export function classifyVolume(kind: Kind, volume: Volume, view: Frustum): 0 | 1 | 2 {
  if (!passesPlanes(kind, volume, view)) return 0;
  const frustum = checkFrustum('view', view);
  if (frustum.planes.every((plane) => support(kind, volume, combine(plane, -1)) <= plane[3])) return 2;
  return REFERENCES[kind].touchesRegion(volume, frustum.planes) ? 1 : 0;
}

/**
 * The eight corners. Bits 0, 1 and 2 of an index pick right, top and far. A corner is null if its near or far
 * plane is missing. Clip planes are ignored.
 */
export function frustumCorners(view: Frustum): (ArrayLike<number> | null)[] {
  const { sides } = checkFrustum('view', view);
  return Array.from({ length: 8 }, (_, index) => {
    const [a, b, c] = [0, 1, 2].map((bit) => sides[2 * bit + ((index >> bit) & 1)]);
    return a && b && c && intersectPlanes(a, b, c);
  });
}

/**
 * A frustum in the form that the octant test takes: the 24 floats of the WGSL struct `SymmetricFrustum`. Null
 * unless it has exactly six planes and is symmetric about its view axis, to within float32 rounding.
 */
export function symmetricFrustum(view: Frustum): number[] | null {
  const { sides, planes } = checkFrustum('view', view);
  const corners = frustumCorners(view).filter((corner) => corner !== null);
  if (planes.length !== 6 || corners.length !== 8) return null;
  const [left, right, bottom, top, near] = sides as number[][];
  const across = (a: Vector, b: Vector) => unitPlane(reject(combine(xyz(a), 1, b, -1), near)) as number[];
  const axes = [across(left, right), across(bottom, top), xyz(near)];
  const center = corners.reduce<number[]>((sum, corner) => combine(sum, 1, corner, 1 / 8), [0, 0, 0]);
  const local = corners.map((corner) => axes.map((axis) => dot(axis, combine(corner, 1, center, -1))));
  // Each plane is drawn through the outermost corners, so a slight asymmetry only keeps a little more.
  const side = (k: number, plane: Vector) => {
    const normal = [dot(plane, axes[k]), dot(plane, axes[2])];
    const offsets = local.map((corner) => -normal[0] * Math.abs(corner[k]) - normal[1] * corner[2]);
    return { plane: [...normal, Math.max(...offsets)], asymmetry: Math.max(...offsets) - Math.min(...offsets) };
  };
  const [x, y] = [side(0, right), side(1, top)];
  const depths = local.map((corner) => Math.abs(corner[2]));
  const skew = Math.max(
    Math.abs(dot(axes[0], axes[1])),
    Math.max(x.asymmetry, y.asymmetry) / Math.max(...local.map(lengthOf)),
  );
  if (skew > 1e-3) return null;
  const columns = [0, 1, 2].flatMap((k) => [...axes.map((axis) => axis[k]), 0]);
  return [...columns, ...axes.map((axis) => -dot(axis, center)), 0, ...x.plane, Math.max(...depths), ...y.plane, 0];
}

/** The plane test for a sphere, with its centre folded into one octant so that three planes do for six. */
export function passesOctantSphere(sphere: Volume, frustum: ArrayLike<number>): boolean {
  const [x, y, z] = [0, 1, 2].map(
    (k) => frustum[k] * sphere[0] + frustum[4 + k] * sphere[1] + frustum[8 + k] * sphere[2] + frustum[12 + k],
  );
  const heights = [
    dot(xyz(frustum, 16), [Math.abs(x), z, 1]),
    dot(xyz(frustum, 20), [Math.abs(y), z, 1]),
    frustum[19] - Math.abs(z),
  ];
  return sphere[3] >= 0 && Math.min(...heights) >= -sphere[3] - ROUNDING * (lengthOf(sphere) + lengthOf([x, y, z]));
}
