// Overlap tests on solid volumes. Touching counts, and so does coming within `margin`.
import { checkKindsMix } from '../core/arguments.js';
import { KINDS, type Kind } from '../core/kinds.js';
import { combine, dot, lengthOf } from '../core/vector.js';
import { distanceToBox, faceNormals, ROUNDING, reachAlong } from './parallelepiped.js';
import { halfAxesOf, slabDirections, stateOf, type Volume, WORLD_AXES, xyz } from './volume.js';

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
  return slabDirections(slabs === 3 ? 'aabb' : (`dop${a.length}` as Kind)).every((direction, k) => {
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

const TESTS: Record<string, Test> = {
  SphereSphere: overlapSphereSphere,
  SphereAabb: overlapSphereAabb,
  SphereObb: overlapSphereObb,
  AabbAabb: overlapAabbAabb,
  AabbObb: overlapAabbObb,
  ObbObb: overlapObbObb,
  DopDop: overlapDopDop,
};

/** The test for any two kinds that mix. An empty or invalid volume overlaps nothing. */
export function overlaps(kindA: Kind, a: Volume, kindB: Kind, b: Volume, margin = 0): boolean {
  checkKindsMix(kindA, kindB);
  if (stateOf(kindA, a) !== 'solid' || stateOf(kindB, b) !== 'solid') return false;
  const [first, second] = [KINDS[kindA].shape, KINDS[kindB].shape];
  return first + second in TESTS ? TESTS[first + second](a, b, margin) : TESTS[second + first](b, a, margin);
}
