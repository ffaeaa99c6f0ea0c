import { expect } from 'vitest';
import { obbCorners, packVolumes } from 'webgpu-broadphase/cpu';

export const cube = (lo, hi) => [lo, lo, lo, hi, hi, hi];
export const aabbs = (...boxes) => packVolumes('aabb', boxes);
export const spheres = (...list) => packVolumes('sphere', list);
export const obbs = (...boxes) =>
  packVolumes(
    'obb',
    boxes.map((box) => box.flat()),
  );
export const mesh = (...points) => Float32Array.from(points.flat());
export const cornersOf = (...obb) => Float32Array.from(obbCorners(obb.flat()));
export const boxCorners = ([x, y, z], center = [0, 0, 0]) => cornersOf(center, [x, 0, 0], [0, y, 0], [0, 0, z]);
export const affine = (x, y, z, shift = [0, 0, 0]) => Float32Array.of(...x, 0, ...y, 0, ...z, 0, ...shift, 1);
export const IDENTITY = affine([1, 0, 0], [0, 1, 0], [0, 0, 1]);

export function expectClose(actual, expected, tolerance) {
  expect(actual.length).toBe(expected.length);
  const worst = Math.max(
    0,
    ...Array.from(expected, (value, k) => (value === actual[k] ? 0 : Math.abs(value - actual[k]))),
  );
  expect(worst, `${Array.from(actual)} against ${Array.from(expected)}`).toBeLessThanOrEqual(tolerance);
}
