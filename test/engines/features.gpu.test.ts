// What cullScene offers in every engine.
import { describe, expect, test } from 'vitest';
import { frustumFromMatrix } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { reasonsOf } from '../helpers/reasons.js';
import { captureWarnings } from '../helpers/warnings.js';
import { at, cull, ENGINES, expectSamePicture, frameOf, scatter, twinsOf, worldOf } from './twins.js';

const DISTANCES = [4, 8, 16, 32, 64];
const sizeAt = (distance) => Math.sqrt(3) / 2 / Math.tan((25 * Math.PI) / 180) / distance;
/** Boxes at doubling distances, of which `kept` stay. */
const row = (...kept) => at(...kept.map((k) => [0.15 * (k - 2) * DISTANCES[k], 0, -DISTANCES[k]]));
const field = ({ add }) => ({ mesh: add(scatter(300)) });

function countInView(matrices) {
  const cube = { kind: 'obb', data: Float32Array.of(0, 0, 0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5) };
  const boxes = cpu.transformBounds(cube, matrices, { boundsIndex: new Uint32Array(matrices.length / 16) });
  return cpu.cull(boxes, frustumFromMatrix(mat4.perspective((50 * Math.PI) / 180, 1, 0.5, 100))).length;
}

describe.each(ENGINES)('%s', (_, engine) => {
  test.each(['hardware', 'software'])(
    'with the %s tuning, each mesh draws exactly its instances in view',
    async (tuning) => {
      const all = [1, 31, 32, 33, 700, 5000, 40_000].map((count, seed) => scatter(count, seed, [90, 90, 90]));
      const world = worldOf(engine, 1, ({ add }) => all.map((matrices) => add(matrices)));
      await cull(world, { tuning });
      const counts = (await frameOf(world)).draws.map(({ instances }) => instances);
      const ascending = (list) => list.filter((count) => count > 0).sort((a, b) => a - b);
      expect(ascending(counts)).toEqual(ascending(all.map(countInView)));
    },
  );

  test('levels of detail and minSize give the picture of a scene that was built that way', async () => {
    const expected = await frameOf(worldOf(engine, 0, ({ add }) => [add(row(0, 1)), add(row(2, 3), 0.6)]));
    const world = worldOf(engine, 1, ({ add }) => ({ mesh: add(row(0, 1, 2, 3, 4)) }));
    const culling = await cull(world, { minSize: sizeAt(48) });
    expect((await frameOf(world)).boxes).toBe(4);
    culling.configure(world.mesh.object, { levels: [{ geometry: world.box(0.6), below: sizeAt(12) }] });
    const frame = await frameOf(world);
    expectSamePicture(frame, expected);
    expect(frame.draws.map(({ instances }) => instances)).toEqual([2, 2]);

    culling.configure(world.mesh.object, { minSize: sizeAt(6) });
    expect((await frameOf(world)).boxes, 'its own options replace the last').toBe(1);
  });

  test('a level that was uploaded before culling began is drawn at once', async () => {
    const expected = await frameOf(worldOf(engine, 0, ({ add }) => [add(row(0, 1)), add(row(2, 3), 0.6)]));
    const world = worldOf(engine, 1, ({ add, box }) => ({ mesh: add(row(0, 1, 2, 3)), geometry: box(0.6) }));
    const options = { levels: [{ geometry: world.geometry, below: sizeAt(12) }] };
    const earlier = await cull(world);
    earlier.configure(world.mesh.object, options);
    await frameOf(world);
    earlier.dispose();
    const culling = await cull(world);
    culling.configure(world.mesh.object, options);
    world.ready = () => {};
    expectSamePicture(await frameOf(world), expected);
  });

  test('configure refuses what it cannot use', async () => {
    const world = worldOf(engine, 1, field);
    const { configure } = await cull(world);
    const { object } = world.mesh;
    expect(() => configure(object, { minsize: 0.1 })).toThrow(/'minsize' is no option.*minSize/);
    expect(() => configure(object, { maxDisplacement: '1' })).toThrow(/^maxDisplacement is '1'/);
    expect(() => configure(object, { levels: [{ geometry: world.box(1) }] })).toThrow(/levels\[0\] lacks a part/);
    expect(() => configure(object, { levels: [{ geometry: {}, below: 1 }] })).toThrow(/levels\[0\].geometry cannot/);
    expect(() => configure({}, {})).toThrow(/^object is/);
  });

  test('report() gives the frame with and without culling, and what was left', async () => {
    const { culled, step } = twinsOf(engine, ({ add, addWall }) => {
      const wall = addWall(1);
      wall.moveTo(0, 0, -5);
      return { wall, meshes: [add(scatter(300)), add(scatter(50, 2, [3, 3, 3], [0, 0, 20]))] };
    });
    const culling = await cull(culled);
    const { boxes } = (await step()).culled;
    const { left, ...figures } = await culling.report(culled.draw);
    expect(figures).toEqual({
      objects: { before: 3, after: 2 },
      instances: { before: 351, after: boxes + 1 },
      triangles: { before: 12 * 350 + 2, after: 12 * boxes + 2 },
      draws: { before: 3, after: 2 },
      occluderDraws: 0,
    });
    expect(boxes).toBeLessThan(100);
    expect(left.map(({ object, reason }) => [object === culled.wall.object, reason])).toEqual([
      [true, expect.stringMatching(/has no instances|too few meshes/)],
    ]);
    expect(culling.bypassed).toEqual([]);
  });

  test("a scene can be culled twice at once, under the latest call's options", async () => {
    const world = worldOf(engine, 1, ({ add }) => add(Float32Array.of(...row(0, 1, 2, 3), ...at([0, 0, 9]))));
    const boxes = async () => (await frameOf(world)).boxes;
    const [first, second] = await Promise.all([cull(world), cull(world, { minSize: sizeAt(12) })]);
    expect(await boxes()).toBe(2);
    second.dispose();
    expect(await boxes()).toBe(4);
    const third = await cull(world, { minSize: sizeAt(6) });
    first.dispose();
    expect([await boxes(), await third.countDrawn(world.draw)]).toEqual([1, 1]);
    third.dispose();
    expect(await boxes()).toBe(5);
  });

  test('a scene too far out for float32 is drawn whole, and listed with the remedy', async () => {
    const warnings = captureWarnings();
    const site = [412_345.6, 30, 5_612_345.1];
    const { culled, step } = twinsOf(engine, ({ add, look }) => {
      add(scatter(300, 1, [17, 3, 17])).moveTo(...site);
      look(...site);
    });
    const culling = await cull(culled);
    expect((await step()).culled.boxes).toBe(300);
    expect(reasonsOf(culling)).toEqual([expect.stringMatching(/far from the origin.*\. [A-Z]/)]);
    expect(warnings()).toHaveLength(1);
  });

  test('an instance that moves into view while the count grows is drawn', async () => {
    const pairAt = (z) => at([0, 0, z], [2, 0, z]);
    const { culled, step } = twinsOf(engine, ({ add }) => ({ mesh: add(scatter(2000, 1, [2, 2, 2], [0, 0, 20])) }));
    await cull(culled);
    await step(({ mesh }) => mesh.setCount(2));
    await step(({ mesh }) => mesh.upload(pairAt(30), 0));
    const frames = await step(({ mesh }) => {
      mesh.upload(pairAt(-10), 0);
      mesh.setCount(10);
    });
    expect(frames.culled.boxes).toBe(2);
  });

  test('an instance that is not finite is kept, and spoils no other', async () => {
    const matrices = at([Number.NaN, 0, 9], [0, 0, -5], [0, 0, 9], [0, Number.POSITIVE_INFINITY, 9]);
    const { culled, step } = twinsOf(engine, ({ add }) => add(matrices));
    await cull(culled);
    expect((await step()).culled.boxes).toBe(3);
  });
});
