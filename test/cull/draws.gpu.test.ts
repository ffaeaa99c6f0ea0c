import { describe, expect, test } from 'vitest';
import { CapacityError, createDrawCuller, FREE_SLOT, frustumFromMatrix } from 'webgpu-broadphase';
import { packVolumes } from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { download, submit as submitOn, upload as uploadOn } from '../../verify/device.js';
import { profile } from '../../verify/instruments/profile.js';
import { obbAs, sceneCamera, sceneVolumes, TUNINGS, worldSide } from '../../verify/scenes/standard.js';
import { device, frame, freshDevice, make, upload, wordsOf } from '../helpers/gpu.js';
import { spheres } from '../helpers/shapes.js';

const camera = frustumFromMatrix(mat4.perspective(Math.PI / 2, 1, 0.1, 1000));
const lists = (draws) => draws.map((view) => view.map((ids) => [...ids]));

describe.each(TUNINGS)('draws, tuned for %s', (tuning) => {
  test('a million objects go to 1,000 draws in five views, in as many dispatches as one draw takes', async () => {
    const count = 1_000_000;
    const drawOf = Uint32Array.from({ length: count }, (_, id) => (id * 7919) % 1000);
    const views = [0, 1, 2, 3, 4].map((turn) => frustumFromMatrix(sceneCamera(worldSide(count), turn)));
    const inputs = {
      volumes: upload(sceneVolumes('sphere', 'uniform', count).data),
      count,
      views,
      drawIndex: upload(drawOf),
    };
    const table = Array.from({ length: 1000 }, (_, draw) => ({ indexCount: 3 * draw, capacity: 1000 }));
    const options = { kind: 'sphere', maxObjects: count, maxViews: 5, tuning };
    const culler = await make(createDrawCuller, { ...options, draws: table });
    const many = await profile(device, (encoder) => culler.encode(encoder, inputs));
    const { visible, draws } = await culler.read();
    for (const [view, ids] of visible.entries()) {
      const expected = Map.groupBy(ids, (id) => drawOf[id]);
      expect(ids.length).toBeGreaterThan(50_000);
      expect(draws[view].findIndex((drawn, draw) => `${drawn}` !== `${expected.get(draw) ?? ''}`)).toBe(-1);
      expect(await wordsOf(culler.drawArgs(view, 999), 5)).toEqual([2997, expected.get(999).length, 0, 0, 0]);
    }
    const single = await make(createDrawCuller, { ...options, draws: table.slice(0, 1) });
    expect(await profile(device, (encoder) => single.encode(encoder, inputs))).toHaveLength(many.length);
  });

  test('arguments are right for both kinds of draw, and go to zero when a view or its objects do', async () => {
    const draws = [
      { indexCount: 36, firstIndex: 6, baseVertex: -2, capacity: 2 },
      { vertexCount: 9, firstVertex: 3, capacity: 2 },
    ];
    const culler = await make(createDrawCuller, { kind: 'sphere', maxObjects: 4, maxViews: 2, draws, tuning });
    const inputs = {
      volumes: upload(spheres(...Array(4).fill([0, 0, -5, 1])).data),
      drawIndex: upload(Uint32Array.of(1, FREE_SLOT, 0, 1)),
    };
    expect(lists((await frame(culler, { ...inputs, count: 4, views: [camera, camera] })).draws)).toEqual([
      [[2], [0, 3]],
      [[2], [0, 3]],
    ]);
    expect(await wordsOf(culler.drawArgs(1, 0), 5)).toEqual([36, 1, 6, 2 ** 32 - 2, 0]);
    expect(await wordsOf(culler.drawArgs(1, 1), 4)).toEqual([9, 2, 3, 0]);
    expect(await wordsOf(culler.drawIds(1, 1), 2)).toEqual([0, 3]);
    for (const less of [
      { count: 4, views: [camera] },
      { count: 0, views: [camera, camera] },
      { count: 4, views: [] },
    ]) {
      await frame(culler, { ...inputs, count: 4, views: [camera, camera] });
      await frame(culler, { ...inputs, ...less });
      expect(await wordsOf(culler.drawArgs(1, 1), 2)).toEqual([9, 0]);
    }
  });
});

test.each(['sphere', 'aabb', 'obb', 'dop14'])(
  "level of detail follows a %s's projected size, and a shadow view can follow the camera",
  async (kind) => {
    // Each has a bounding radius of 1, so its share of a 90° view's height is 1 / distance.
    const half = Math.sqrt(1 / 3);
    const shapes = packVolumes(
      kind,
      [2, 9, 11, 40, 60, 300].map((distance) => obbAs(kind, [0, 0, -distance, half, 0, 0, 0, half, 0, 0, 0, half])),
    );
    const draws = [{ coarser: { draw: 2, below: 0.1 } }, {}, { coarser: { draw: 1, below: 0.02 } }].map((draw) => ({
      ...draw,
      vertexCount: 3,
      capacity: 6,
    }));
    const culler = await make(createDrawCuller, { kind, maxObjects: 6, maxViews: 2, draws });
    const shadow = frustumFromMatrix(mat4.ortho(-20, 20, -20, 20, 5, 500));
    const inputs = {
      volumes: upload(shapes.data),
      count: 6,
      drawIndex: upload(new Uint32Array(6)),
      views: [camera, shadow],
    };
    expect(lists((await frame(culler, inputs)).draws)).toEqual([
      [
        [0, 1],
        [4, 5],
        [2, 3],
      ],
      [[], [], [1, 2, 3, 4, 5]],
    ]);
    const following = await frame(culler, { ...inputs, lodViews: [camera, camera], minSize: [0.005, 0] });
    expect(lists(following.draws)).toEqual([
      [[0, 1], [4], [2, 3]],
      [[1], [4, 5], [2, 3]],
    ]);
  },
);

test('an overflowing draw and a bad draw index show in the status', async () => {
  const culler = await make(createDrawCuller, {
    kind: 'sphere',
    maxObjects: 3,
    draws: [
      { vertexCount: 3, capacity: 3 },
      { vertexCount: 3, capacity: 2 },
    ],
  });
  const inputs = (...drawOf) => ({
    volumes: upload(spheres(...Array(3).fill([0, 0, -5, 1])).data),
    count: 3,
    views: [camera],
    drawIndex: upload(Uint32Array.from(drawOf)),
  });
  const error = await frame(culler, inputs(1, 1, 1)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CapacityError);
  expect(error.message).toMatch(/3 instances of draws\[1\], whose capacity is 2/);
  expect(await culler.readStatus()).toMatchObject({ written: 2, needed: 3, flags: 1 });
  expect(await wordsOf(culler.drawArgs(0, 1), 2)).toEqual([3, 2]);
  await expect(frame(culler, inputs(0, 2, 0))).rejects.toThrow(/drawIndex must be below/);
  expect(lists((await frame(culler, inputs(0, 1, 0))).draws)).toEqual([[[0, 2], [1]]]);
});

test('a bad table of draws is refused', async () => {
  const create = (...draws) => createDrawCuller(device, { kind: 'aabb', maxObjects: 1, draws });
  const draw = { vertexCount: 3, capacity: 1 };
  await expect(create({ capacity: 1 })).rejects.toThrow(/draws\[0\].indexCount is undefined/);
  await expect(
    create({ ...draw, coarser: { draw: 1, below: 1 } }, { ...draw, coarser: { draw: 0, below: 1 } }),
  ).rejects.toThrow(/leads back to itself/);
  await expect(create({ ...draw, coarser: { draw: 4, below: 1 } })).rejects.toThrow(/coarser.draw is 4/);
});

test('two indirect draws each draw their own instances, on a compatibility-level device', async () => {
  const plain = await freshDevice({ featureLevel: 'compatibility' }, []);
  expect([...plain.features].filter((name) => /first-instance|core-features/.test(name))).toEqual([]);
  plain.pushErrorScope('validation');
  const culler = await createDrawCuller(plain, {
    kind: 'sphere',
    maxObjects: 6,
    draws: [0, 1].map((firstVertex) => ({ vertexCount: 1, firstVertex, capacity: 4 })),
  });
  const volumes = uploadOn(plain, spheres(...[-5, -5, 5, -5, -5, -5].map((z) => [0, 0, z, 1])).data);
  // Each instance lights the pixel of its id, in its draw's colour.
  const module = plain.createShaderModule({
    code: `struct Point { @builtin(position) at: vec4f, @location(0) shade: f32 }
      @vertex fn place(@builtin(vertex_index) draw: u32, @location(0) id: u32) -> Point {
        return Point(vec4f((f32(id) + 0.5) / 4 - 1, 0, 0, 1), f32(draw + 1) / 255);
      }
      @fragment fn paint(point: Point) -> @location(0) vec4f { return vec4f(point.shade); }`,
  });
  const pipeline = plain.createRenderPipeline({
    layout: 'auto',
    vertex: {
      module,
      buffers: [
        { arrayStride: 4, stepMode: 'instance', attributes: [{ shaderLocation: 0, offset: 0, format: 'uint32' }] },
      ],
    },
    fragment: { module, targets: [{ format: 'r8unorm' }] },
    primitive: { topology: 'point-list' },
  });
  const texture = plain.createTexture({
    size: [8, 1],
    format: 'r8unorm',
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
  });
  const pixels = uploadOn(plain, new Uint8Array(8));
  submitOn(plain, (encoder) => {
    culler.encode(encoder, {
      volumes,
      count: 6,
      views: [camera],
      drawIndex: uploadOn(plain, Uint32Array.of(0, 1, 1, 0, 1, 1)),
    });
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    pass.setPipeline(pipeline);
    for (const draw of [0, 1]) {
      const [ids, args] = [culler.drawIds(0, draw), culler.drawArgs(0, draw)];
      pass.setVertexBuffer(0, ids.buffer, ids.offset);
      pass.drawIndirect(args.buffer, args.offset);
    }
    pass.end();
    encoder.copyTextureToBuffer({ texture }, pixels, [8, 1]);
  });
  expect([...new Uint8Array(await download(plain, pixels))]).toEqual([1, 2, 0, 1, 2, 2, 0, 0]);
  expect(await plain.popErrorScope()).toBeNull();
});
