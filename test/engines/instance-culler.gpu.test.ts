// What the engines' adapters share, without an engine.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { frustumFromMatrix } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { createInstanceCuller } from '../../src/engines/instance-culler.js';
import { viewOf } from '../../src/engines/view.js';
import { download, upload } from '../../verify/device.js';
import { buffersLeftBy } from '../../verify/instruments/profile.js';
import { createRandom } from '../../verify/scenes/random.js';
import { device, make } from '../helpers/gpu.js';
import { BOX, lookingAt, projection } from './views.js';

function scatter(count, seed) {
  const random = createRandom(seed);
  const matrices = new Float32Array(16 * count);
  for (let id = 0; id < count; id++) {
    const matrix = mat4.translation([0, 1, 2].map(() => random.between(-80, 80)));
    matrices.set(mat4.rotateY(mat4.rotateX(matrix, random.between(0, 6)), random.between(0, 6)), 16 * id);
  }
  return matrices;
}

function jobFor(matrices, angle, contents = matrices) {
  const items = { contents, offset: 0, stride: 64, version: () => 0 };
  const places = { matrices: items, box: BOX };
  const job = { count: matrices.length / 16, places, view: viewOf(lookingAt(angle)), padding: 0 };
  return { job, call: { vertexCount: 36, firstVertex: 3, baseVertex: 0, columns: [{ items, withId: true }] } };
}

function expectedIds(matrices, angle) {
  const [x, y, z, u, v, w] = BOX;
  const local = { kind: 'obb', data: Float32Array.of(x, y, z, u, 0, 0, 0, v, 0, 0, 0, w) };
  const boxes = cpu.transformBounds(local, matrices, { boundsIndex: new Uint32Array(matrices.length / 16) });
  return [...cpu.cull(boxes, frustumFromMatrix(mat4.multiply(projection, lookingAt(angle).toView)))];
}

async function drawnBy({ buffer, argsOffset, columnOffsets }) {
  const args = new Uint32Array(await download(device, { buffer, offset: argsOffset }, 20));
  const rows = new Uint32Array(await download(device, { buffer, offset: columnOffsets[0] }, Math.max(68 * args[1], 4)));
  const ids = Array.from({ length: args[1] }, (_, slot) => rows[17 * slot + 16]);
  return { args: [...args], ids, matrixAt: (slot) => new Float32Array(rows.buffer, 68 * slot, 16) };
}

describe.each(['hardware', 'software'])('%s tuning', (tuning) => {
  const create = () => make(createInstanceCuller, { tuning });

  test('each mesh of a batch gets the ids, data and arguments of its own view, on one shelf or many', async () => {
    const culler = await create();
    const meshes = [1, 31, 32, 33, 700, 5000, 40_000].map((count, seed) => scatter(count, seed));
    const buffers = meshes.map((matrices, k) => (k % 2 ? matrices : upload(device, matrices).buffer));
    for (const shelves of [3, 1]) {
      const batch = culler.open();
      const calls = meshes.map((matrices, k) => batch.add(...Object.values(jobFor(matrices, k, buffers[k]))));
      batch.submit();
      expect(new Set(calls.map(({ buffer }) => buffer)).size).toBe(shelves);
      for (const [k, matrices] of meshes.entries()) {
        const { args, ids, matrixAt } = await drawnBy(calls[k]);
        expect(ids).toEqual(expectedIds(matrices, k));
        expect(args).toEqual([36, ids.length, 3, 0, 0]);
        expect(ids.filter((id, slot) => matrixAt(slot).some((value, at) => value !== matrices[16 * id + at]))).toEqual(
          [],
        );
      }
    }
  });

  test('an instance that is not finite is kept, and levels of detail share out the rest exactly', async () => {
    const matrices = scatter(3000, 1);
    const expected = expectedIds(matrices, 0).filter((id) => id > 1);
    [matrices[12], matrices[16 + 5]] = [Number.NaN, Number.POSITIVE_INFINITY];
    const batch = (await create()).open();
    const levels = [
      [0.05, Number.POSITIVE_INFINITY],
      [0, 0.05],
    ].map(([least, limit]) => {
      const { job, call } = jobFor(matrices, 0);
      return batch.add({ ...job, sizes: { least, limit, toEye: mat4.identity(), projection } }, call);
    });
    batch.submit();
    const [fine, coarse] = await Promise.all(levels.map(drawnBy));
    const sizeOf = (id) => {
      const center = [0, 1, 2].map((k) => matrices[16 * id + 12 + k] + BOX[0] * matrices[16 * id + k]);
      return (Math.hypot(...BOX.slice(3)) * projection[5]) / Math.hypot(...center);
    };
    expect(fine.ids).toEqual([0, 1, ...expected.filter((id) => sizeOf(id) >= 0.05)]);
    expect(coarse.ids).toEqual(expected.filter((id) => sizeOf(id) < 0.05));
    expect(Math.min(fine.ids.length, coarse.ids.length)).toBeGreaterThan(10);
  });
});

test('memory follows the instances in use, and unchanged ones are not copied again', async () => {
  const culler = await make(createInstanceCuller);
  const meshes = Array.from({ length: 200 }, (_, seed) => scatter(500, seed));
  const frames = (count, drawn) => {
    for (let frame = 0; frame < count; frame++) {
      const batch = culler.open();
      for (const matrices of drawn) batch.add(...Object.values(jobFor(matrices, 0)));
      batch.submit();
    }
  };
  const { buffers, bytes } = await buffersLeftBy(device, () => frames(2, meshes));
  expect(bytes / 100_000).toBeLessThan(170);
  const writes = vi.spyOn(device.queue, 'writeBuffer');
  onTestFinished(() => writes.mockRestore());
  frames(1, meshes);
  expect(writes.mock.calls.length).toBeLessThan(3);
  const freed = buffers.map((buffer) => vi.spyOn(buffer, 'destroy'));
  const later = await buffersLeftBy(device, () => frames(850, meshes.slice(0, 1)));
  expect(freed.every((spy) => spy.mock.calls.length === 1)).toBe(true);
  expect(later.bytes).toBeLessThan(300_000);
});

test('a count past its buffer, a buffer that cannot be copied and one past the limit each get a reason', async () => {
  const culler = await make(createInstanceCuller);
  const batch = culler.open();
  const matrices = scatter(10, 0);
  const { job, call } = jobFor(matrices, 0);
  expect(batch.add({ ...job, count: 11 }, call)).toMatch(/count is more/);
  const reasonWith = (size, usage, count = 10) => {
    const buffer = device.createBuffer({ size, usage });
    onTestFinished(() => buffer.destroy());
    const { job, call } = jobFor(matrices, 0, buffer);
    return batch.add({ ...job, count }, call);
  };
  expect(reasonWith(640, GPUBufferUsage.VERTEX)).toMatch(/COPY_SRC/);
  const size = device.limits.maxStorageBufferBindingSize + 64;
  expect(reasonWith(size, GPUBufferUsage.COPY_SRC, size / 64)).toMatch(/BindingSize/);
  expect(reasonWith(size, GPUBufferUsage.COPY_SRC).buffer.size, 'for a few instances in it').toBeLessThan(200_000);
});
