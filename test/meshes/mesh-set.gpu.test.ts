import { describe, expect, onTestFinished, test } from 'vitest';
import { createMeshSet } from 'webgpu-broadphase';
import { boxAround } from '../../src/math/mesh-box.js';
import { buildRoughSets } from '../../src/meshes/rough/build.js';
import { checkMeshSet } from '../../verify/checks/mesh-set.js';
import { buffersLeftBy } from '../../verify/instruments/profile.js';
import { bakedMesh, ballMesh, pipeMatrices, pipeMesh } from '../../verify/scenes/models.js';
import { createRandom } from '../../verify/scenes/random.js';
import { TUNINGS } from '../../verify/scenes/standard.js';
import { device, submit, upload } from '../helpers/gpu.js';

async function setOf(meshes, options?) {
  const set = await createMeshSet(device, meshes, options);
  onTestFinished(() => set.destroy());
  return set;
}

const random = createRandom(1);
const soup = (count, value = () => random.between(-1, 1)) => ({
  positions: Float32Array.from(Array(9 * count), value),
});
const moved = (mesh, move) => ({ ...mesh, positions: mesh.positions.map(move) });
const ball = ballMesh(400);

describe.each(TUNINGS)('%s', (tuning) => {
  test('holds every triangle of meshes of any size and shape', async () => {
    const meshes = [
      ...[0, 1, 2, 3, 4, 5, 16, 17, 0, 300].map((count) => soup(count)),
      ballMesh(5000),
      bakedMesh(pipeMesh(0.05, 20), pipeMatrices(20, 'slanted all ways')),
      soup(500, () => 3),
      moved(ball, (x) => x + 5e6),
      moved(ball, (x) => x * 1e-20),
      moved(ball, (x) => x * 1e29),
      moved(ball, (x, at) => (at === 300 ? 1e12 : x)),
      soup(300, (_, at) => (at % 9 === at % 3 ? 0 : 1.2 ** Math.floor(at / 9) * ((at % 9) % 4))),
    ];
    const trees = await checkMeshSet(device, await setOf(meshes, { tuning }), meshes);
    expect(trees[10].depth).toBeLessThan(12);
    expect(trees[12].depth).toBeLessThan(7);
  });

  test('rough sets hold every triangle too, also of meshes that use a few of many vertices', async () => {
    const { positions, indices } = ballMesh(3000);
    const batches = [
      [...[1, 4, 5, 16, 17, 64, 65, 300].map((count) => soup(count)), soup(50, () => 3)],
      [
        { positions, indices: indices.subarray(3000, 6000) },
        { positions, indices: Uint32Array.of(900, 3, 1200, 5, 5, 5) },
      ],
      [{ positions, indices }, ...[(x) => x + 5e6, (x) => x * 1e-20, (x) => x * 1e29].map((move) => moved(ball, move))],
    ];
    const sources = batches.map((meshes) => meshes.map((mesh) => ({ ...mesh, box: boxAround(mesh) })));
    const { sets, destroy } = await buildRoughSets(device, sources, { tuning });
    onTestFinished(destroy);
    for (const [k, meshes] of batches.entries()) await checkMeshSet(device, sets[k], meshes);
  });

  test('a rough build keeps none of its scratch memory', async () => {
    const mesh = ballMesh(20_000);
    const sources = [[{ ...mesh, box: boxAround(mesh) }]];
    const { result, bytes } = await buffersLeftBy(device, () => buildRoughSets(device, sources, { tuning }));
    onTestFinished(result.destroy);
    expect(bytes).toBeLessThan(1.05 * result.sets[0].binding.buffer.size);
  });

  test('builds from spans beside arrays, and refits', async () => {
    const loose = soup(70);
    const indices = upload(Uint16Array.from(ball.indices));
    const spans = [
      { positions: upload(ball.positions), indices, indexFormat: 'uint16', count: ball.indices.length / 3 },
      ball,
      { positions: upload(loose.positions), count: 70 },
    ];
    const set = await setOf(spans, { tuning });
    await checkMeshSet(device, set, [ball, ball, loose]);

    const next = [ball, ball, loose].map((mesh) => moved(mesh, (x, at) => 3 * x + Math.sin(at)));
    submit((encoder) => {
      for (const [mesh, { positions }] of next.entries()) set.refit(encoder, { mesh, positions: upload(positions) });
    });
    expect(await set.read()).toEqual({ invalid: 0 });
    await checkMeshSet(device, set, next);
  });
});

test('adds and removes meshes, and reuses their indices and room', async () => {
  const meshes = [ball, soup(30), soup(200)];
  const set = await setOf(meshes);
  for (let turn = 0; turn < 8; turn++) {
    set.remove(turn % 3);
    meshes[turn % 3] = undefined;
    await checkMeshSet(device, set, meshes);
    meshes[turn % 3] = soup(200);
    expect(await set.add([meshes[turn % 3]])).toEqual([turn % 3]);
  }
  const added = await Promise.all([set.add([ball, ball]), set.add([ball])]);
  expect(added.flat().sort()).toEqual([3, 4, 5]);
  await checkMeshSet(device, set, [...meshes, ball, ball, ball]);
  expect(set.binding.buffer.size).toBeLessThan(100 * (600 + ball.indices.length));
});

test('a refit that is submitted after its mesh was replaced does nothing', async () => {
  const set = await setOf([ball, ballMesh(8000)]);
  await set.add([ball]);
  const encoder = device.createCommandEncoder();
  set.refit(encoder, { mesh: 0, positions: upload(ball.positions) });
  set.remove(0);
  const other = soup(50);
  await set.add([other]);
  device.queue.submit([encoder.finish()]);
  await checkMeshSet(device, set, [other]);
});

test('takes under 100 bytes a triangle', async () => {
  const mesh = ballMesh(20000);
  const { bytes } = await buffersLeftBy(device, () => setOf([mesh]));
  expect(bytes / (mesh.indices.length / 3)).toBeLessThan(85);
});

test('a refit leaves out invalid triangles until they are valid again', async () => {
  const mesh = soup(40);
  const set = await setOf([mesh]);
  for (const [spoilt, invalid] of [
    [(x, at) => (at === 9 * 7 + 4 ? Infinity : x), 1],
    [() => NaN, 40],
    [(x) => x, 0],
  ]) {
    const next = moved(mesh, spoilt);
    submit((encoder) => set.refit(encoder, { mesh: 0, positions: upload(next.positions) }));
    expect(await set.readStatus()).toMatchObject({ invalid, firstInvalid: { 1: 7, 40: 0, 0: -1 }[invalid] });
    await checkMeshSet(device, set, [next]);
  }
});

test('refuses bad meshes, and stays as it was', async () => {
  const set = await setOf([ball]);
  const positions = upload(ball.positions);
  const indexed = { positions, indices: upload(Uint32Array.of(0, 1, 2, 0, 1, 9999)), indexFormat: 'uint32', count: 2 };
  for (const [mesh, message] of [
    [moved(ball, () => NaN), /meshes\[1\]: the vertex at index 0 is invalid/],
    [{ ...ball, indices: Uint32Array.of(0, 1, 9999) }, /meshes\[1\]\.indices\[2\] is 9999/],
    [indexed, /meshes\[1\]: the triangle at index 1 is invalid. It has an index/],
    [{ positions: upload(new Float32Array(9).fill(NaN)), count: 1 }, /meshes\[1\]: the triangle at index 0/],
    [{ positions }, /meshes\[1\]\.count/],
    [{ positions, count: 9999 }, /meshes\[1\]\.positions\.buffer is too small/],
    [{ positions, index: indexed.indices, count: 1 }, /did you mean indices/],
    [{ positions, count: 2e6 }, /2000400 triangles needs \d+ bytes.*maxStorageBufferBindingSize is 134217728/],
  ])
    await expect(set.add([soup(0), mesh])).rejects.toThrow(message);
  await expect(createMeshSet(device, [indexed])).rejects.toThrow(/meshes\[0\]/);
  await expect(createMeshSet(device, [], { tunning: 'software' })).rejects.toThrow(/did you mean tuning/);

  const encoder = device.createCommandEncoder();
  expect(() => set.refit(encoder, { mesh: 1, positions })).toThrow(/mesh is 1, but/);
  expect(() => set.refit(encoder, { mesh: 0, positions: upload(new Float32Array(9)) })).toThrow(/too small/);
  expect(() => set.remove(4)).toThrow(/mesh is 4, but/);
  await checkMeshSet(device, set, [ball]);
  set.destroy();
  await expect(set.add([ball])).rejects.toThrow(/after destroy/);
});
