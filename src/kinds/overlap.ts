// The reference's overlap tests on solid volumes. Touching counts, and so does coming within `margin`.
import { distanceToBox, faceNormals, halfAxesOf, ROUNDING, reachAlong } from '../math/parallelepiped.js';
import { combine, dot, lengthOf, WORLD_AXES, xyz } from '../math/vector.js';
import { dopDirections } from './dop.js';
import { inTestOrder, KINDS, type Kind } from './kinds.js';
import type { Volume } from './types.js';

function offsetBetween(a: Volume, b: Volume): number[] {
  return combine(xyz(b), 1, a, -1);
}

export function overlapSphereSphere(a: Volume, b: Volume, margin = 0): boolean {
  return lengthOf(offsetBetween(a, b)) <= (a[3] + b[3] + margin) * (1 + ROUNDING);
}

export function overlapSphereAabb(sphere: Volume, box: Volume, margin = 0): boolean {
  const outside = [0, 1, 2].map((k) => Math.max(box[k] - sphere[k], sphere[k] - box[k + 3], 0));
  return lengthOf(outside) <= (sphere[3] + margin) * (1 + ROUNDING);
}

export function overlapSphereObb(sphere: Volume, box: Volume, margin = 0): boolean {
  const halfAxes = halfAxesOf(box);
  const size = halfAxes.reduce((sum, axis) => sum + lengthOf(axis), sphere[3] + margin);
  return distanceToBox(offsetBetween(box, sphere), halfAxes) <= sphere[3] + margin + ROUNDING * size;
}

export function overlapAabbAabb(a: Volume, b: Volume, margin = 0): boolean {
  return overlapDopDop(a, b, margin);
}

/** Two k-DOPs of one kind overlap when all their slabs do. */
export function overlapDopDop(a: Volume, b: Volume, margin = 0): boolean {
  const slabs = a.length / 2;
  return (slabs === 3 ? WORLD_AXES : dopDirections(a.length as 14)).every((direction, k) => {
    const room = margin * lengthOf(direction);
    return a[k] - b[k + slabs] <= room && b[k] - a[k + slabs] <= room;
  });
}

export function overlapAabbObb(aabb: Volume, obb: Volume, margin = 0): boolean {
  // Only the part of the AABB that is near the OBB matters, and that part is finite.
  const reach = WORLD_AXES.map((axis) => (reachAlong(halfAxesOf(obb), axis) + margin) * (1 + ROUNDING));
  const lo = reach.map((r, k) => Math.max(aabb[k] - obb[k], -r));
  const hi = reach.map((r, k) => Math.min(aabb[k + 3] - obb[k], r));
  if (lo.some((min, k) => min > hi[k])) return false;
  const near = [...combine(lo, 0.5, hi, 0.5), ...WORLD_AXES.flatMap((axis, k) => combine(axis, (hi[k] - lo[k]) / 2))];
  return overlapObbObb(near, [0, 0, 0, ...halfAxesOf(obb).flat()], margin);
}

export function overlapObbObb(a: Volume, b: Volume, margin = 0): boolean {
  return separatingAxis(a, b, margin) === null;
}

/** The unit axis, pointing from a to b, with the widest gap between two OBBs; null if none is wider than `margin`. */
export function separatingAxis(a: Volume, b: Volume, margin = 0): number[] | null {
  const offset = offsetBetween(a, b);
  const halfAxes = [...halfAxesOf(a), ...halfAxesOf(b)];
  let widest = margin + ROUNDING * halfAxes.reduce((sum, axis) => sum + lengthOf(axis), margin);
  let found: number[] | null = null;
  for (const axis of faceNormals(halfAxes)) {
    const gap = Math.abs(dot(offset, axis)) - reachAlong(halfAxes, axis);
    if (gap > widest) [widest, found] = [gap, combine(axis, Math.sign(dot(offset, axis)))];
  }
  return found;
}

type Test = (a: Volume, b: Volume, margin: number) => boolean;
type Shape = (typeof KINDS)[Kind]['shape'];

/** Each shape's tests against itself and the later shapes that it mixes with. */
const TESTS: { [First in Shape]: Record<First, Test> & Partial<Record<Shape, Test>> } = {
  Sphere: { Sphere: overlapSphereSphere, Aabb: overlapSphereAabb, Obb: overlapSphereObb },
  Aabb: { Aabb: overlapAabbAabb, Obb: overlapAabbObb },
  Obb: { Obb: overlapObbObb },
  Dop: { Dop: overlapDopDop },
};

/** For solid volumes of two kinds that mix. */
export function solidsOverlap(kindA: Kind, a: Volume, kindB: Kind, b: Volume, margin: number): boolean {
  const [first, second] = inTestOrder(kindA, kindB);
  const test = TESTS[KINDS[first].shape][KINDS[second].shape];
  if (!test) throw new TypeError(`The reference has no overlap test for '${first}' and '${second}'.`);
  return first === kindA ? test(a, b, margin) : test(b, a, margin);
}
