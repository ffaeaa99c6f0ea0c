import { describe, expect, test } from 'vitest';
import { stateOf, volumeAt } from 'webgpu-broadphase/cpu';
import { checkHoldsVertices, volumeOf } from '../../verify/checks/volumes.js';
import { FITTED_KINDS } from '../../verify/scenes/standard.js';
import { ENGINES } from '../helpers/gpu.js';
import { boxCorners, cornersOf, expectClose, mesh } from '../helpers/shapes.js';

const halfExtents = (obb) => [3, 6, 9].map((at) => Math.hypot(...obb.subarray(at, at + 3))).sort((a, b) => b - a);

describe.each(ENGINES)('fitting on $name', (engine) => {
  async function fitted(meshes, options) {
    const volumes = await engine.fitBounds(meshes, options);
    checkHoldsVertices(volumes, meshes);
    return meshes.map((_, index) => volumeAt(volumes, index));
  }

  describe.each(['tight', 'pca'])('%s', (method) => {
    test('a box in every axis order has its own volume and right-handed axes', async () => {
      const meshes = ['123', '132', '213', '231', '312', '321'].map((order) => boxCorners([...order].map(Number)));
      for (const obb of await fitted(meshes, { kind: 'obb', method })) expect(volumeOf('obb', obb)).toBeCloseTo(48, 3);
    });

    test('a rectangle, a line and a point', async () => {
      const rectangle = cornersOf([0, 0, 0], [1, 2, 2], [4, 2, -4], [0, 0, 0]);
      const boxes = await fitted([rectangle, mesh([0, 0, 0], [1, 2, 2], [3, 6, 6]), mesh([1, 2, 3])], {
        kind: 'obb',
        method,
      });
      expectClose(halfExtents(boxes[0]), [6, 3, 0], 2e-5);
      expectClose(halfExtents(boxes[1]), [4.5, 0, 0], 2e-5);
      expectClose(boxes[2], [1, 2, 3, ...Array(9).fill(0)], 0);
    });

    test('a box a million units out', async () => {
      const meshes = [boxCorners([1, 2, 3], [1e6, 1e6, 1e6])];
      expectClose(await engine.computeMoments(meshes), [1e6, 1e6, 1e6, 1, 0, 0, 4, 0, 9], 1e-5);
      expect(volumeOf('obb', (await fitted(meshes, { kind: 'obb', method }))[0])).toBeLessThan(54);
    });
  });

  test('a turned cube, whose eigenvalues tie', async () => {
    const [obb] = await fitted([cornersOf([0, 0, 0], [1, 2, 2], [2, 1, -2], [2, -2, 1])], { kind: 'obb' });
    expect(volumeOf('obb', obb)).toBeLessThan(216 * 1.01);
  });

  test.each(FITTED_KINDS)('awkward decimals, and extreme magnitudes, are inside their %s', async (kind) => {
    const points = mesh([0.1, 0.2, 0.3], [0.7, -0.1, 0.001], [1000.1, 0.3, 0.7]);
    const meshes = [1, 1e-42, 1e-30, 1e20, 1e34].map((scale) => points.map((value) => value * scale));
    expect(await fitted(meshes, { kind })).toHaveLength(5);
  });

  test.each(FITTED_KINDS)('a mesh with no vertices gets an empty %s, which pairs with nothing', async (kind) => {
    const volumes = await engine.fitBounds([boxCorners([1, 1, 1]), mesh(), boxCorners([1, 1, 1])], { kind });
    expect(stateOf(kind, volumeAt(volumes, 1))).toBe('empty');
    expect([...(await engine.findPairs(volumes))]).toEqual([0, 2]);
  });

  test('an AABB below the origin does not reach it', async () => {
    const [box] = await fitted([mesh([-3, -4, -5], [-1, -2, -1])], { kind: 'aabb' });
    expect([...box]).toEqual([-3, -4, -5, -1, -2, -1]);
  });

  test('an invalid vertex, a result that overflows and bad arguments are named', async () => {
    const fine = mesh([0, 0, 0]);
    await expect(engine.fitBounds([fine, mesh(), mesh([0, 0, 0], [0, NaN, 0])], { kind: 'obb' })).rejects.toThrow(
      /meshes\[2\].*index 1/,
    );
    await expect(engine.computeMoments([mesh([Infinity, 0, 0])])).rejects.toThrow(/meshes\[0\].*index 0/);
    const vast = mesh([3e38, 3e38, 3e38], [-3e38, -3e38, -3e38]);
    for (const kind of ['sphere', 'dop14', 'dop18']) {
      await expect(engine.fitBounds([fine, vast], { kind })).rejects.toThrow(/meshes\[1\].*overflows/);
    }
    await expect(engine.computeMoments([fine, vast])).rejects.toThrow(/meshes\[1\].*overflows/);
    await expect(engine.fitBounds([new Float32Array(4)], { kind: 'aabb' })).rejects.toThrow(
      /meshes\[0\] has 4 numbers.*multiple of 3/,
    );
    await expect(engine.fitBounds(fine, { kind: 'aabb' })).rejects.toThrow(/meshes is a Float32Array; pass an array/);
    await expect(engine.fitBounds([fine], { kind: 'box' })).rejects.toThrow(
      /kind is 'box'; use one of 'sphere', 'aabb', 'obb', 'dop14'/,
    );
    await expect(engine.fitBounds([fine], { kind: 'obb', method: 'best' })).rejects.toThrow(/method is 'best'/);
  });

  test('no meshes give no volumes', async () => {
    expect((await engine.fitBounds([], { kind: 'obb' })).data).toHaveLength(0);
    expect(await engine.computeMoments([])).toHaveLength(0);
  });
});
