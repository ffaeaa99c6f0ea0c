// Each documented limit, filled to the brim on a default device. The answer lies in the last items.
import { expect, test } from 'vitest';
import { createCuller, createFitter, createPairFinder, frustumFromMatrix } from 'webgpu-broadphase';
import { boundsOf, volumeAt } from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { frame, make, submit, upload } from '../helpers/gpu.js';

test('3.5 million moving and as many static objects', async () => {
  const count = 3.5e6;
  const finder = await make(createPairFinder, {
    kind: 'sphere',
    maxObjects: count,
    maxStatic: count,
    maxPairs: 16.7e6,
    maxStaticPairs: 1,
  });
  const lattice = (shift) => {
    const data = new Float32Array(4 * count);
    for (let id = 0; id < count; id++)
      data.set([id % 150, Math.floor(id / 150) % 150, Math.floor(id / 22_500) + shift, 0.1], 4 * id);
    data.set([-5, -5, -5, 1], data.length - 4);
    return { volumes: upload(data), count };
  };
  submit((encoder) => finder.setStatic(encoder, lattice(500)));
  expect(await frame(finder, lattice(0))).toMatchObject({
    pairs: { length: 0 },
    staticPairs: Uint32Array.of(count - 1, count - 1),
  });
});

test('a million objects in 32 views', async () => {
  const culler = await make(createCuller, { kind: 'sphere', maxObjects: 1e6, maxViews: 32 });
  const data = new Float32Array(4e6).fill(1);
  data.set([0, 0, -5, 1], data.length - 4);
  const views = Array(32).fill(frustumFromMatrix(mat4.perspective(1, 1, 1, 10)));
  const { visible } = await frame(culler, { volumes: upload(data), count: 1e6, views });
  expect(visible).toEqual(Array(32).fill(Uint32Array.of(999_999)));
});

test.each([
  { kind: 'obb', method: 'tight', maxMeshes: 340_000, maxVertices: 8.3e6 },
  { kind: 'obb', method: 'pca', maxMeshes: 590_000, maxVertices: 11e6 },
  { kind: 'dop26', maxMeshes: 830_000, maxVertices: 11e6 },
])('$maxMeshes meshes with $maxVertices vertices', async (options) => {
  const { kind, maxMeshes, maxVertices } = options;
  const data = new Float32Array(3 * maxVertices);
  data[data.length - 1] = 7;
  // The last mesh takes what the others leave.
  const each = Math.floor(maxVertices / maxMeshes);
  const meshes = Array.from({ length: maxMeshes }, (_, mesh) => ({ first: mesh * each, count: each }));
  meshes.at(-1).count = maxVertices - meshes.at(-1).first;
  const { volumes } = await frame(await make(createFitter, options), { positions: upload(data), meshes });
  const heightOf = (mesh) => boundsOf(kind, volumeAt(volumes, mesh))[5];
  expect([heightOf(maxMeshes - 2), heightOf(maxMeshes - 1)]).toEqual([expect.closeTo(0), expect.closeTo(7)]);
});
