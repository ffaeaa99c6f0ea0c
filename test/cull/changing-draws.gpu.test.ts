import { describe, expect, test, vi } from 'vitest';
import { createCuller, createDrawCuller, createPacker, frustumFromMatrix } from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { expectSame } from '../../verify/checks/common.js';
import { upload as uploadOn } from '../../verify/device.js';
import { buffersLeftBy } from '../../verify/instruments/profile.js';
import { sceneCamera, sceneVolumes, TUNINGS, worldSide } from '../../verify/scenes/standard.js';
import { createIdRenderer, ownersIn } from '../../verify/trials/id-renderer.js';
import { device, frame, freshDevice, make, submit, upload, wordsOf } from '../helpers/gpu.js';
import { spheres } from '../helpers/shapes.js';

const camera = frustumFromMatrix(mat4.perspective(Math.PI / 2, 1, 0.1, 1000));
const lists = ({ draws }) => draws.map((view) => view.map((ids) => [...ids]));
const objects = (drawOf, views = [camera]) => ({
  volumes: upload(spheres(...drawOf.map((_, id) => [0, 0, -5 - 100 * id, 1])).data),
  count: drawOf.length,
  drawIndex: upload(Uint32Array.from(drawOf)),
  views,
});
const setDraws = (culler, draws) => submit((encoder) => culler.setDraws(encoder, draws));

describe.each(TUNINGS)('tuned for %s', (tuning) => {
  const cullerWith = (options) =>
    make(createDrawCuller, { kind: 'sphere', maxObjects: 4, offsetsInShader: true, tuning, ...options });

  test('setDraws makes nothing, moves no span, and leaves an earlier encode its own table', async () => {
    const culler = await cullerWith({
      maxDraws: 4,
      maxViews: 2,
      draws: [{ indexCount: 3, capacity: 4 }, { indexCount: 6 }],
    });
    const spans = () => [0, 1].flatMap((draw) => [culler.drawIds(1, draw), culler.drawArgs(1, draw)]);
    const [before, inputs, log] = [spans(), objects([0, 1, 1], [camera, camera]), upload(new Uint32Array(2))];
    const makers = ['createBuffer', 'createComputePipelineAsync'].map((name) => vi.spyOn(device, name));
    submit((encoder) => {
      culler.encode(encoder, inputs);
      encoder.copyBufferToBuffer(before[3].buffer, before[3].offset, log.buffer, 0, 8);
      for (let time = 0; time < 40; time++)
        culler.setDraws(encoder, [
          { indexCount: 30, capacity: 60 },
          { indexCount: 60 },
          { vertexCount: 9, capacity: 1 },
        ]);
      culler.encode(encoder, inputs);
    });
    expect(makers.map((spy) => spy.mock.calls.length)).toEqual([0, 0]);
    vi.restoreAllMocks();
    expect([await wordsOf(log, 2), await wordsOf(before[3], 2)]).toEqual([
      [6, 2],
      [60, 2],
    ]);
    expect(spans()).toEqual(before);
    expect(lists(await frame(culler, objects([2, 0, 1], [camera, camera])))[1]).toEqual([[1], [2], [0]]);
    expect([await wordsOf(before[0], 1), await wordsOf(culler.drawIds(1, 2), 1)]).toEqual([[1], [0]]);

    setDraws(culler, [{ indexCount: 3, capacity: 4 }]);
    expect(lists(await frame(culler, objects([0, 0])))).toEqual([[[0, 1]]]);
    expect(await wordsOf(culler.drawArgs(0, 1), 5)).toEqual([0, 0, 0, 0, 0]);
    await expect(frame(culler, objects([1]))).rejects.toThrow(/drawIndex must be below/);
  });

  test('30,000 pooled draws in five views take memory for the objects, and each finds its ids at its offset', async () => {
    const [count, drawCount] = [100_000, 30_000];
    const draws = Array(drawCount).fill({ indexCount: 36 });
    const { result: culler, bytes } = await buffersLeftBy(device, () =>
      cullerWith({ maxObjects: count, maxViews: 5, draws }),
    );
    expect(bytes).toBeLessThan(40e6);
    const views = [0, 1, 2, 3, 4].map((turn) => frustumFromMatrix(sceneCamera(worldSide(count), turn)));
    const drawOf = Uint32Array.from({ length: count }, (_, id) => (id % 2 ? 29_999 : (id * 7919) % drawCount));
    const results = await frame(culler, {
      volumes: upload(sceneVolumes('sphere', 'uniform', count).data),
      count,
      views,
      drawIndex: upload(drawOf),
    });
    const pool = await wordsOf(culler.pooledIds, (await wordsOf(culler.pooledCount, 1))[0]);
    for (const [view, visible] of results.visible.entries()) {
      const expected = Map.groupBy(visible, (id) => drawOf[id]);
      expect(results.draws[view].findIndex((drawn, draw) => `${drawn}` !== `${expected.get(draw) ?? ''}`)).toBe(-1);
      const [[offset], args] = [
        await wordsOf(culler.drawOffset(view, 29_999), 1),
        await wordsOf(culler.drawArgs(view, 29_999), 5),
      ];
      expect(args).toEqual([36, expected.get(29_999).length, 0, 0, 0]);
      expect(pool.slice(offset, offset + args[1])).toEqual(expected.get(29_999));
    }
  });

  test('materials share the ids of one draw, at each level of detail, and masks choose the views', async () => {
    const draws = [
      { indexCount: 3, capacity: 4, coarser: { draw: 2, below: 0.006 } },
      { indexCount: 6, idsFrom: 0 },
      { indexCount: 9 },
      { vertexCount: 12, idsFrom: 2 },
    ];
    const culler = await cullerWith({ maxViews: 2, draws });
    const inputs = { ...objects([0, 1, 0, 2], [camera, camera]), viewMasks: upload(Uint32Array.of(3, 1, 2, 3)) };
    expect(lists(await frame(culler, inputs))).toEqual([
      [[0, 1], [0, 1], [3], [3]],
      [[0], [0], [2, 3], [2, 3]],
    ]);
    expect(culler.drawIds(1, 1)).toEqual(culler.drawIds(1, 0));
    expect([await wordsOf(culler.drawArgs(0, 1), 2), await wordsOf(culler.drawArgs(1, 3), 2)]).toEqual([
      [6, 2],
      [12, 2],
    ]);
    expect((await culler.readStatus()).written).toBe(6);
  });

  test('the packer copies any items by the visible ids, between strided spans', async () => {
    const count = 3000;
    const culler = await make(createCuller, { kind: 'sphere', maxObjects: count, tuning });
    const { visible } = await frame(culler, {
      volumes: upload(sceneVolumes('sphere', 'uniform', count).data),
      count,
      views: [frustumFromMatrix(sceneCamera(worldSide(count)))],
    });
    const packer = await make(createPacker, { maxIds: count, itemBytes: 12, tuning });
    const items = { ...upload(Uint32Array.from({ length: 5 * count }, (_, at) => at)), offset: 4, stride: 20 };
    const inputs = { ids: culler.visible[0], count: culler.visibleCounts[0], items };
    const expected = [...visible[0]].flatMap((id) => [5 * id + 1, 5 * id + 2, 5 * id + 3]);
    expect(expected.length).toBeGreaterThan(300);
    expect([...new Uint32Array((await frame(packer, inputs)).packed)]).toEqual(expected);
    const output = { ...upload(new Uint32Array(4 * count).fill(7)), stride: 16 };
    expect([...new Uint32Array((await frame(packer, { ...inputs, count: 2, output })).packed)]).toEqual(
      expected.slice(0, 6),
    );
    expect(await wordsOf(output, 9)).toEqual([...expected.slice(0, 3), 7, ...expected.slice(3, 6), 7, 7]);
    await expect(frame(packer, { ...inputs, itemCount: 10 })).rejects.toThrow(/each of ids must be below itemCount/);
    await expect(make(createPacker, { maxIds: 1, itemBytes: 6 })).rejects.toThrow(/multiple of 4/);
  });
});

test("arguments go into the caller's buffer, given once or for one encode", async () => {
  const [once, later] = [0, 1].map(() => ({
    ...upload(new Uint32Array(14).fill(7), GPUBufferUsage.INDIRECT),
    offset: 4,
    stride: 24,
  }));
  const culler = await make(createDrawCuller, {
    kind: 'sphere',
    maxObjects: 2,
    draws: [3, 6].map((indexCount) => ({ indexCount, capacity: 2 })),
    args: once,
  });
  expect(culler.drawArgs(0, 1)).toMatchObject({ buffer: once.buffer, offset: 28 });
  await frame(culler, objects([1, 1]));
  await frame(culler, { ...objects([0]), args: later });
  expect(await wordsOf({ buffer: once.buffer }, 13)).toEqual([7, 3, 0, 0, 0, 0, 7, 6, 2, 0, 0, 0, 7]);
  expect(await wordsOf(later, 2)).toEqual([3, 1]);
  expect(() => frame(culler, { ...objects([0]), args: upload(new Uint32Array(9)) })).toThrow(
    /args.buffer is too small/,
  );
});

test('a bad table is refused, and the last one stands', async () => {
  const create = (options) => make(createDrawCuller, { kind: 'sphere', maxObjects: 4, maxDraws: 3, ...options });
  await expect(create({ draws: [{ indexCount: 3 }] })).rejects.toThrow(/'indirect-first-instance' feature/);
  const [fixed, pooled] = [{ indexCount: 3, capacity: 4 }, { indexCount: 3 }];
  const culler = await create({ draws: [fixed, pooled], offsetsInShader: true });
  for (const draw of [0, 1]) culler.drawIds(0, draw);
  for (const [draws, error] of [
    [[fixed, pooled, pooled, pooled], /draws.length is 4, but maxDraws is 3/],
    [[pooled, pooled], /draws\[0\] must keep the same ids/],
    [[{ ...fixed, capacity: 65 }, pooled], /capacity of at most 64/],
    [[fixed, fixed], /draws\[1\] must keep no capacity/],
    [[fixed, pooled, { ...fixed, capacity: 9999 }], /draws\[2\].capacity does not fit/],
    [[fixed, { ...pooled, idsFrom: 1 }], /names a draw with idsFrom/],
    [[fixed, { ...fixed, idsFrom: 0 }], /leave them out/],
    [[fixed, null], /draws\[1\] is null/],
  ]) {
    expect(() => setDraws(culler, draws)).toThrow(error);
  }
  expect(lists(await frame(culler, objects([1, 0])))).toEqual([[[1], [0]]]);
});

test('pooled draws start at their first instance, and one render bundle draws the same picture as no culling', async () => {
  const able = await freshDevice();
  const count = 2000;
  const renderer = await createIdRenderer(able, {
    kind: 'obb',
    maxObjects: count,
    maxWidth: 128,
    maxHeight: 72,
    meshCuts: [1, 2, 3, 1],
  });
  const boxes = uploadOn(able, sceneVolumes('obb', 'uniform', count).data, GPUBufferUsage.VERTEX);
  const draw = (culling) =>
    renderer.renderAndRead({ culling, matrix: sceneCamera(worldSide(count), 1), boxes, volumes: boxes, count });
  const { pixels } = await draw('none');
  expect(ownersIn(pixels)).toBeGreaterThan(20);
  expectSame('Pooled draws', (await draw('frustum')).pixels, pixels);
});
