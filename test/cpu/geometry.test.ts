import { expect, test } from 'vitest';
import * as cpu from 'webgpu-broadphase/cpu';
import { mat4d } from 'wgpu-matrix';
import { CLOSEST, CUBICS, eigenError, MEETINGS, SYMMETRIC, THREE_PLANES, UNITS } from '../helpers/geometry-cases.js';
import { expectClose } from '../helpers/shapes.js';

test.each(CUBICS)('the cubic %j has the roots %j, in any unit', (coefficients, roots) => {
  for (const unit of [...UNITS, 1e-7, 3.3]) {
    const found = cpu.solveCubic(...coefficients.map((value, k) => value * unit ** k));
    expectClose(
      found.map((root) => root / unit),
      roots,
      1e-7,
    );
  }
});

test('roots of very different sizes all keep their digits', () => {
  expectClose(
    cpu.solveCubic(1e-12, 1, -3, 2).map((root, k) => root / [-1e12, 1, 2][k]),
    [1, 1, 1],
    1e-10,
  );
});

test.each(SYMMETRIC)('eigenvalues $values', ({ matrix, values }) => {
  expect(eigenError(matrix, cpu.eigenSymmetric(matrix), values)).toBeLessThan(1e-9);
});

test.each(CLOSEST)('the closest point for %j', (args, expected) => {
  expect(cpu.closestPointOnLine(...args)).toEqual(expected);
});

test.each(MEETINGS)('%s: %s%j', (_, name, args, expected) => {
  for (const unit of [...UNITS, 2 ** -600, 2 ** 600]) {
    const found = cpu[name](...args.map((vector) => vector.map((part) => part * unit)));
    if ('distance' in found) found.distance /= unit;
    const roughly = Object.entries(expected).map(([key, value]) => [
      key,
      key === 'type' ? value : expect.closeTo(value, 12),
    ]);
    expect(found).toEqual(Object.fromEntries(roughly));
  }
});

test.each(THREE_PLANES)('the planes %j meet at %j', (planes, point) => {
  expect(cpu.intersectPlanes(...planes)).toEqual(point?.map((part) => expect.closeTo(part, 12)) ?? null);
});

test("a frustum's corners run left to right, bottom to top, near to far, whichever way depth runs", () => {
  const expected = [1, 10].flatMap((z) => [-1, 1].flatMap((y) => [-1, 1].flatMap((x) => [2 * x * z, y * z, -z])));
  for (const project of [mat4d.perspective, mat4d.perspectiveReverseZ]) {
    expectClose(cpu.frustumCorners(cpu.frustumFromMatrix(project(Math.PI / 2, 2, 1, 10))).flat(), expected, 1e-9);
    expect(cpu.frustumCorners(cpu.frustumFromMatrix(project(1, 1, 1, Infinity))).map(Boolean)).toEqual(
      [1, 1, 1, 1, 0, 0, 0, 0].map(Boolean),
    );
  }
});

test('frustumFromMatrix names what is wrong', () => {
  const identity = mat4d.identity();
  expect(() => cpu.frustumFromMatrix([1, 2, 3])).toThrow(/viewProjection has 3 numbers/);
  expect(() => cpu.frustumFromMatrix(identity.with(5, NaN))).toThrow(/viewProjection\[5\] is NaN/);
  expect(() => cpu.frustumFromMatrix(new Float32Array(16))).toThrow(/singular/);
  expect(() => cpu.frustumFromMatrix(identity, { depth: 'gl' })).toThrow(/depth is 'gl'/);
  expect(() => cpu.frustumFromMatrix(identity, { clipPlanes: Array(7).fill([1, 0, 0, 0]) })).toThrow(
    /7 planes; pass at most 6/,
  );
});

test('an off-centre or endless frustum has no octant form', () => {
  for (const matrix of [mat4d.frustum(0, 1, -1, 1, 1, 9), mat4d.perspective(1, 1, 1, Infinity)]) {
    expect(cpu.symmetricFrustum(cpu.frustumFromMatrix(matrix))).toBeNull();
  }
});

test('a pose keeps the order of the axes of a flat or mirrored box', () => {
  const pose = cpu.obbToPose([1, 2, 3, 0, 0, 0, 0, -2, 0, 0, 0, 3]);
  expectClose([...pose.center, ...pose.halfExtents, Math.hypot(...pose.quaternion)], [1, 2, 3, 0, 2, 3, 1], 1e-12);
  expectClose(cpu.obbToPose(Array(12).fill(0)).quaternion, [0, 0, 0, 1], 0);
  expectClose(
    cpu.obbFromPose({ center: [0, 0, 0], halfExtents: [1, 2, 3], quaternion: [0, 0, 0, 0] }),
    [0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3],
    0,
  );
});
