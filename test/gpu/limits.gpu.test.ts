import { expect, test } from 'vitest';
import { createCuller, createFitter, createPairFinder } from 'webgpu-broadphase';
import { device } from '../helpers/gpu.js';

test.each([
  [createPairFinder, { kind: 'aabb', maxObjects: 3.5e6, maxStatic: 3.5e6, maxPairs: 16.7e6, maxStaticPairs: 0 }],
  [createCuller, { kind: 'sphere', maxObjects: 1e6, maxViews: 32 }],
  [createFitter, { kind: 'obb', maxMeshes: 340_000, maxVertices: 8.3e6 }],
  [createFitter, { kind: 'obb', method: 'pca', maxMeshes: 590_000, maxVertices: 11e6 }],
  [createFitter, { kind: 'dop26', maxMeshes: 830_000, maxVertices: 11e6 }],
])('the documented limit %# fits a default device', async (create, options) => {
  const pass = await create(device, options);
  expect(pass.status.buffer.label).toMatch(/status/);
  pass.destroy();
});
