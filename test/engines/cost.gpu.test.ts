// What culling allocates, holds and uploads, in every engine.
import { describe, expect, test } from 'vitest';
import { watchGpuUse } from '../helpers/gpu-use.js';
import { at, cull, ENGINES, frameOf, scatter, worldOf } from './twins.js';

/** Most of them lie out of view, so that frames are quick. */
const wide = (count, seed) => scatter(count, seed, [2000, 5, 2000]);
const VIEW_BYTES = 128;

async function drawFrames(world, count, change) {
  for (let frame = 0; frame < count; frame++) {
    change?.(frame);
    await world.ready();
    world.draw();
    if (frame % 16 === 15) await world.device.queue.onSubmittedWorkDone();
  }
}

test('meshes that each fill over half of a binding are all culled', async () => {
  const world = worldOf(ENGINES[0][1], 1);
  const count = Math.ceil((0.55 * world.device.limits.maxStorageBufferBindingSize) / 64);
  const [matrices, behind] = [new Float32Array(16 * count), at([0, 0, 9])];
  for (let id = 0; id < count; id++) matrices.set(behind, 16 * id);
  matrices.set(at([0, 0, -5], [1, 0, -5]), 16 * (count - 2));
  for (const y of [0, 1]) world.add(matrices).moveTo(0, y, 0);
  await cull(world);
  expect((await frameOf(world)).draws.map(({ instances }) => instances)).toEqual([2, 2]);
});

describe.each(ENGINES)('%s', (_, engine) => {
  async function start(build, options) {
    const use = watchGpuUse();
    const world = worldOf(engine, 1, build);
    const culling = await cull(world, options);
    await drawFrames(world, 3);
    return { world, culling, ...use };
  }

  test('a still scene allocates and uploads nothing, for hundreds of frames', async () => {
    const { world, during, heldBytes } = await start(({ add }) => [1, 2, 3].map((seed) => add(wide(5000, seed))));
    expect(await during(() => drawFrames(world, 600))).toEqual({ made: 0, uploaded: 0 });
    expect(heldBytes() / 15_000).toBeLessThan(200);
    expect((await frameOf(world)).boxes).toBeLessThan(100);
  });

  test('a moving camera uploads only its view, however many meshes cross the edge of that', async () => {
    const { world, during } = await start(({ add }) =>
      Array.from({ length: 100 }, (_, k) => add(scatter(4, k, [1, 1, 1], [(k % 10) * 4 - 18, 0, -10 - k / 5]))),
    );
    const { made, uploaded } = await during(() => drawFrames(world, 40, (frame) => world.look(0, 0, 0, frame / 40)));
    expect(made).toBeLessThanOrEqual(1);
    expect(uploaded / 40).toBeLessThanOrEqual(VIEW_BYTES + 16);
  });

  test('meshes that are wholly in view cost no dispatch', async () => {
    const { world } = await start(({ add }) => [1, 2, 3].map((seed) => add(scatter(6, seed, [2, 2, 2], [0, 0, -20]))));
    expect(await frameOf(world)).toMatchObject({ dispatches: 0, boxes: 18 });
  });

  test('one changed matrix of many uploads about that much', async () => {
    const { world, during } = await start(({ add }) => ({ mesh: add(wide(100_000, 1)) }));
    const before = (await frameOf(world)).boxes;
    const move = (frame) => world.mesh.upload(at([0, 0, -9 - frame]), 50_000 + 1000 * frame);
    const { made, uploaded } = await during(() => drawFrames(world, 12, move));
    expect([made, uploaded / 12 <= 128]).toEqual([0, true]);
    expect((await frameOf(world)).boxes).toBe(before + 12);
  });

  test('memory stays level while the matrices are replaced in every frame', async () => {
    const matrices = wide(20_000, 1);
    const { world, heldBytes } = await start(({ add }) => ({ mesh: add(matrices) }));
    let most = 0;
    await drawFrames(world, 100, () => {
      world.mesh.replace(matrices);
      most = Math.max(most, heldBytes());
    });
    expect(most).toBeLessThan(5 * matrices.byteLength);
    expect((await frameOf(world)).boxes).toBeLessThan(100);
  });

  test('memory stays level while meshes come and go, and is given back when they have gone', async () => {
    const matrices = wide(20_000, 1);
    const { world, heldBytes } = await start(({ add }) => ({ mesh: add(matrices), small: add(scatter(50)) }));
    let most = 0;
    await drawFrames(world, 60, () => {
      world.mesh.remove();
      world.mesh = world.add(matrices);
      most = Math.max(most, heldBytes());
    });
    expect(most).toBeLessThan(10 * matrices.byteLength);
    world.mesh.remove();
    await drawFrames(world, 70);
    expect(heldBytes()).toBeLessThan(200_000);
  });

  test('occlusion allocates nothing for a camera that draws at several sizes in turn', async () => {
    const build = ({ add, addWall }) => [add(scatter(300)), addWall(4).moveTo(0, 0, -5)];
    const { world, during } = await start(build, { occlusion: true });
    const drawAll = () => drawFrames(world, 12, (frame) => world.resize([16, 32, 48][frame % 3]));
    await drawAll();
    expect((await during(drawAll)).made).toBe(0);
  });

  test('occlusion keeps only the depth of the present size, and dispose() frees all', async () => {
    const build = ({ add, addWall }) => [add(scatter(300)), addWall(4).moveTo(0, 0, -5)];
    const { world, culling, heldBytes } = await start(build, { occlusion: true });
    const held = [];
    for (const side of [400, 402, 404, 406, 408, 400]) {
      world.resize(side);
      await drawFrames(world, 2);
      held.push(heldBytes());
    }
    expect(held[0]).toBeGreaterThan(4 * 400 * 400);
    expect(Math.max(...held)).toBeLessThan(1.2 * held[0]);
    culling.dispose();
    expect(heldBytes()).toBe(0);
  });
});
