import { describe, expect, test } from 'vitest';
import { createCuller, createDrawCuller, createTransformer, cull, frustumFromMatrix } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { checkClasses, checkVisible } from '../../verify/checks/cull.js';
import { ALL_KINDS, sceneCamera, sceneVolumes, TUNINGS, worldSide } from '../../verify/scenes/standard.js';
import { BOUNDARY_SIZES, device, frame, make, submit, upload, wordsOf } from '../helpers/gpu.js';
import { spheres } from '../helpers/shapes.js';

const viewsOf = (count) => [0, 2, 4].map((turn) => frustumFromMatrix(sceneCamera(worldSide(count), turn)));

describe.each(TUNINGS)('the culler, tuned for %s', (tuning) => {
  test.each(ALL_KINDS)('agrees for %s volumes in several views, at every size', async (kind) => {
    const all = sceneVolumes(kind, 'mixed', 2049);
    const [volumes, views] = [upload(all.data), viewsOf(2049)];
    const culler = await make(createCuller, { kind, maxObjects: 2049, maxViews: 3, tuning });
    const whole = await frame(culler, { volumes, count: 2049, views });
    for (const [index, view] of views.entries()) checkVisible(whole.visible[index], all, view);
    expect(whole.visible[0].length).toBeGreaterThan(100);
    for (const count of BOUNDARY_SIZES.toReversed()) {
      const { visible } = await frame(culler, {
        volumes,
        count: count % 2 ? count : upload(Uint32Array.of(count)),
        views,
      });
      expect(visible).toEqual(whole.visible.map((ids) => ids.filter((id) => id < count)));
    }
  });

  test.each(ALL_KINDS)('classifies %s volumes as it culls them exactly', async (kind) => {
    const [all, views] = [sceneVolumes(kind, 'mixed', 300), viewsOf(300).slice(1)];
    const culler = await make(createCuller, {
      kind,
      maxObjects: 400,
      maxViews: 3,
      exact: true,
      classify: true,
      tuning,
    });
    const { visible, classes } = await frame(culler, { volumes: upload(all.data), count: 300, views });
    for (const [index, view] of views.entries()) {
      checkVisible(visible[index], all, view, true);
      checkClasses(classes[index], all, view);
      expect(await wordsOf(culler.classes[index], 300)).toEqual([...classes[index]]);
    }
  });

  test('finds the last of 5,000,000 spheres', async () => {
    const data = new Float32Array(4 * 5_000_000).fill(1);
    data.set([0, 0, -5, 1], data.length - 4);
    const view = frustumFromMatrix(mat4.perspective(1, 1, 1, 10));
    expect([...(await cull(device, { kind: 'sphere', data }, view, { tuning }))]).toEqual([4_999_999]);
  });
});

test('five million visible objects all reach their draw', async () => {
  const count = 5_000_000;
  const culler = await make(createDrawCuller, {
    kind: 'sphere',
    maxObjects: count,
    draws: [{ vertexCount: 3, capacity: count }],
  });
  const { draws } = await frame(culler, {
    volumes: upload(new Float32Array(4 * count)),
    count,
    drawIndex: upload(new Uint32Array(count)),
    views: [frustumFromMatrix(mat4.ortho(-1, 1, -1, 1, -9, 9))],
  });
  expect(draws[0][0].findIndex((id, k) => id !== k)).toBe(-1);
  expect(draws[0][0]).toHaveLength(count);
});

test('classes do not make the id lists exact', async () => {
  const culler = await make(createCuller, { kind: 'sphere', maxObjects: 1, classify: true });
  const views = [frustumFromMatrix(mat4.perspective(Math.PI / 2, 1, 1, 10))];
  const results = await frame(culler, { volumes: upload(spheres([11, 11, -11, 1.7]).data), count: 1, views });
  expect(results).toEqual({ visible: [Uint32Array.of(0)], classes: [Uint8Array.of(0)], invalid: 0 });
});

test('counts an invalid volume once, however many views there are', async () => {
  const all = sceneVolumes('obb', 'uniform', 100);
  const expected = viewsOf(100).map((view) => cpu.cull(all, view).filter((id) => id !== 40 && id !== 41));
  const culler = await make(createCuller, { kind: 'obb', maxObjects: 100, maxViews: 3 });
  const volumes = upload(all.data.with(12 * 40 + 5, NaN).with(12 * 41, -Infinity));
  expect(await frame(culler, { volumes, count: 100, views: viewsOf(100) })).toEqual({ visible: expected, invalid: 2 });
  expect(await frame(culler, { volumes, count: 100, views: [] })).toEqual({ visible: [], invalid: 0 });
});

test('its ids and count feed the next pass without a readback', async () => {
  const [all, [view]] = [sceneVolumes('aabb', 'uniform', 500), viewsOf(500)];
  const culler = await make(createCuller, { kind: 'aabb', maxObjects: 500, maxViews: 2 });
  const transformer = await make(createTransformer, { kind: 'aabb', maxObjects: 500 });
  const [volumes, matrices] = [
    upload(all.data),
    upload(Float32Array.from({ length: 16 * 500 }, (_, at) => Number((at % 16) % 5 === 0))),
  ];
  submit((encoder) => {
    culler.encode(encoder, { volumes, count: 500, views: [viewsOf(500)[1], view] });
    transformer.encode(encoder, {
      volumes,
      volumeCount: 500,
      matrices,
      boundsIndex: culler.visible[1],
      count: culler.visibleCounts[1],
    });
  });
  expect((await transformer.read()).volumes).toEqual(
    cpu.packVolumes(
      'aabb',
      Array.from(cpu.cull(all, view), (id) => cpu.volumeAt(all, id)),
    ),
  );
});
