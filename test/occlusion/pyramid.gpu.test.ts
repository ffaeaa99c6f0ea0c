import { describe, expect, test } from 'vitest';
import { createCuller, createDepthPyramid, frustumFromMatrix } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { mat4, vec3d } from 'wgpu-matrix';
import { profile } from '../../verify/instruments/profile.js';
import { createRandom } from '../../verify/scenes/random.js';
import { ALL_KINDS, TUNINGS } from '../../verify/scenes/standard.js';
import { clutter, PROJECTIONS, volumesAround } from '../../verify/trials/occlusion.js';
import { depthPainter, depthTexture, emptyTexture } from '../helpers/depth.js';
import { device, frame, freshDevice, make, submit, upload } from '../helpers/gpu.js';
import { aabbs } from '../helpers/shapes.js';

const projection = mat4.perspective(Math.PI / 2, 1, 1, 100);
const view = frustumFromMatrix(projection);
const depthAt = (distance, matrix = projection) => vec3d.transformMat4([0, 0, -distance], matrix)[2];
const square = (x, distance) => [x - 1, -1, -distance - 1, x + 1, 1, -distance];

async function setUp(options = {}) {
  const culler = await make(createCuller, { kind: 'aabb', maxObjects: 2000, maxViews: 3, occlusion: true, ...options });
  const pyramid = await make(createDepthPyramid, { maxWidth: 300, maxHeight: 300, tuning: options.tuning });
  const build = (depth, more) => submit((encoder) => pyramid.encode(encoder, { depth, view, ...more }));
  async function keep(volumes, more) {
    const inputs = {
      volumes: upload(volumes.data),
      count: volumes.data.length / cpu.floatsPerVolume(volumes.kind),
      views: [view],
      pyramids: [pyramid],
    };
    return (await frame(culler, { ...inputs, ...more })).visible.map((ids) => [...ids]);
  }
  return { culler, pyramid, build, keep };
}

describe.each(TUNINGS)('tuned for %s', (tuning) => {
  test('each texel holds the farthest depth of its pixels, at any size', async () => {
    const { pyramid, build } = await setUp({ tuning });
    const random = createRandom(1);
    for (const [width, height] of [
      [1, 1],
      [300, 1],
      [2, 299],
      [64, 64],
      [65, 33],
      [257, 191],
    ]) {
      const { texture, image } = depthTexture(width, height, () => random.between(0, 0.99));
      build(texture);
      for (const [level, found] of (await pyramid.read()).levels.entries()) {
        const expected = new Float32Array(Math.ceil(width / 2 ** level) * Math.ceil(height / 2 ** level));
        for (const [pixel, depth] of image.depth.entries()) {
          const texel = (Math.floor(pixel / width) >> level) * found.width + ((pixel % width) >> level);
          expected[texel] = Math.max(expected[texel], depth);
        }
        expect(found.depth, `level ${level} of ${width} × ${height}`).toEqual(expected);
      }
    }
  });

  test('4K takes four dispatches, and one open pixel in its last corner keeps what is behind it', async () => {
    const [width, height] = [3840, 2160];
    const pyramid = await make(createDepthPyramid, { maxWidth: width, maxHeight: height, tuning });
    const { keep } = await setUp({ tuning });
    for (const [corner, expected] of [
      [1, [0]],
      [0.5, []],
    ]) {
      const { texture } = depthTexture(width, height, (x, y) => (x === width - 1 && y === height - 1 ? corner : 0.5));
      const dispatches = await profile(device, (encoder) => pyramid.encode(encoder, { depth: texture, view }));
      expect(dispatches.length).toBeLessThanOrEqual(4);
      expect(await keep(aabbs([-60, -60, -51, 60, 60, -50]), { pyramids: [pyramid] })).toEqual([expected]);
    }
  });
});

test.each(ALL_KINDS)('each tuning keeps each %s that the per-pixel reference keeps, and few more', async (kind) => {
  const setUps = await Promise.all(TUNINGS.map((tuning) => setUp({ kind, tuning })));
  for (const [seed, name] of ['perspective', 'reversed infinite', 'orthographic'].entries()) {
    const random = createRandom(seed);
    const matrix = PROJECTIONS[name](1.3);
    const camera = frustumFromMatrix(mat4.translate(matrix, [0, 0, -18]), { reversedDepth: false });
    // Tiles at a few distances, with pinholes.
    const tiles = Array.from({ length: 35 }, () => depthAt(random.pick([4, 8, 15, 22]), matrix));
    const { texture, image } = depthTexture(131, 97, (x, y) =>
      random.chance(0.002) ? depthAt(50, matrix) : tiles[7 * Math.floor(y / 20) + Math.floor(x / 19)],
    );
    const volumes = volumesAround(kind, clutter(random, 300));
    const expected = cpu.cullOccluded(volumes, camera, image);
    expect(expected.length).toBeLessThan(0.8 * cpu.cull(volumes, camera).length);
    for (const { build, keep } of setUps) {
      build(texture, { view: camera });
      const [found] = await keep(volumes, { views: [camera] });
      expect(expected.filter((id) => !found.includes(id))).toHaveLength(0);
      expect(found.length).toBeLessThan((kind === 'aabb' || kind === 'obb' ? 1.12 : 1.5) * expected.length + 3);
    }
  }
});

test('a wall that faces the camera hides what is behind it, and neither itself nor what crosses the near plane', async () => {
  const { build, keep } = await setUp();
  const { texture, image } = depthTexture(64, 64, () => depthAt(10));
  build(texture);
  const boxes = aabbs([-20, -20, -10, 20, 20, -10], square(0, 10.1), [0, 0, -50, 1, 1, 5], square(0, 5), [
    -Infinity,
    -9,
    -30,
    Infinity,
    -8,
    -9,
  ]);
  expect(await keep(boxes)).toEqual([[0, 2, 3, 4]]);
  expect([...cpu.cullOccluded(boxes, view, image)].filter((id) => id > 0)).toEqual([2, 3, 4]);
});

test('each view has its own pyramid or none, from a layer of a texture, in either range of depth', async () => {
  const { pyramid, build, keep } = await setUp();
  const other = await make(createDepthPyramid, { maxWidth: 32, maxHeight: 32 });
  const light = frustumFromMatrix([0.1, 0, 0, 0, 0, 0.1, 0, 0, 0, 0, -0.02, 0, 0, 0, -1, 1], {
    depth: 'minus-one-to-one',
    dropNear: true,
    reversedDepth: false,
  });
  build(depthTexture(64, 64, (x) => (x < 32 ? depthAt(10) : 1)).texture);
  const { texture } = depthTexture(32, 32, (x) => (x < 16 ? 1 : 0.3), 3);
  submit((encoder) => other.encode(encoder, { depth: texture, layer: 2, view: light }));
  const boxes = aabbs(square(-5, 20), square(5, 20), square(5, 40), square(5, -40));
  expect(await keep(boxes, { views: [view, view, light], pyramids: [pyramid, null, other] })).toEqual([
    [1, 2],
    [0, 1, 2],
    [0, 1, 3],
  ]);
});

test('a pyramid hides nothing beyond its edges from a wider view, and nothing before its commands have run', async () => {
  const { pyramid, build, keep } = await setUp();
  const { texture } = depthTexture(64, 64, () => depthAt(10));
  const boxes = aabbs(square(0, 20), square(20, 20), square(40, 20));
  build(texture);
  expect(await keep(boxes)).toEqual([[]]);
  expect(await keep(boxes, { views: [frustumFromMatrix(mat4.perspective(2.5, 1, 1, 100))] })).toEqual([[1, 2]]);
  pyramid.encode(device.createCommandEncoder(), { depth: texture, view });
  expect(await keep(boxes)).toEqual([[0, 1]]);
});

test('the early phase has what showed last time, the late one the rest, and one that was lost costs nothing', async () => {
  const { culler, build, keep } = await setUp();
  const boxes = aabbs(square(-5, 20), square(5, 20));
  const wall = (side) => depthTexture(64, 64, (x) => (x >> 5 === side ? depthAt(10) : 1)).texture;
  async function phases(side) {
    const [early] = await keep(boxes, { phase: 'early', pyramids: undefined });
    build(wall(side));
    return [early, ...(await keep(boxes, { phase: 'late' }))];
  }
  expect(await phases(0)).toEqual([[], [1]]);
  expect(await phases(0)).toEqual([[1], []]);
  expect(await phases(1)).toEqual([[1], [0]]);
  expect(await phases(1)).toEqual([[0], []]);
  culler.encode(device.createCommandEncoder(), {
    volumes: upload(boxes.data),
    count: 2,
    views: [view],
    phase: 'early',
  });
  build(wall(1));
  expect(await keep(boxes, { phase: 'late' })).toEqual([[0]]);
});

test('a wrong texture, usage or order of phases gets its own error, and both passes go on working', async () => {
  const { pyramid, build, keep } = await setUp();
  const boxes = aabbs(square(0, 5), square(0, 20));
  const { texture } = depthTexture(8, 8, () => depthAt(10));
  await expect(keep(boxes)).rejects.toThrow(/pyramids\[0\] has no depth of this frame/);
  expect(() => build(texture.createView())).toThrow(/pass the GPUTexture itself/);
  expect(() => build(emptyTexture([8, 8], { format: 'r32float' }))).toThrow(/'r32float'; pass a depth texture/);
  expect(() => build(emptyTexture([8, 8], { usage: GPUTextureUsage.RENDER_ATTACHMENT }))).toThrow(/TEXTURE_BINDING/);
  expect(() => build(emptyTexture([301, 8]))).toThrow(/depth.width is 301, but maxWidth is 300/);
  expect(() => build(emptyTexture([8, 8, 2]))).toThrow(/layer is undefined/);
  expect(() => build(texture, { view: projection })).toThrow(/frustumFromMatrix/);
  expect(() => build(texture, { viewport: [0, 0, 8, 8] })).toThrow(/viewport.x is undefined/);
  expect(() => build(texture, { viewport: { x: 8, y: 0, width: 8, height: 8 } })).toThrow(/must cover part/);
  build(texture);
  await expect(keep(boxes, { phase: 'late' })).rejects.toThrow(/needs an 'early' one/);
  await expect(keep(boxes, { phase: 'early' })).rejects.toThrow(/takes no pyramids/);
  await expect(keep(boxes, { phase: 'first' })).rejects.toThrow(/use one of 'early', 'late'/);
  await expect(keep(boxes, { pyramids: [] })).rejects.toThrow(/one entry for each of views/);
  await expect(keep(boxes, { pyramids: [texture] })).rejects.toThrow(/is a GPUTexture; pass a depth pyramid/);
  await keep(boxes, { phase: 'early', pyramids: undefined });
  await expect(keep(boxes, { phase: 'late' })).rejects.toThrow(/after any 'early' phase/);
  await expect(keep(boxes, { phase: 'late', pyramids: undefined })).rejects.toThrow(/pyramids is undefined/);
  build(texture);
  expect(await keep(boxes, { phase: 'late' })).toEqual([[0]]);
  await expect(keep(boxes, { phase: 'late' })).rejects.toThrow(/needs an 'early' one/);
  await expect((await setUp({ occlusion: false })).keep(boxes)).rejects.toThrow(/occlusion: true/);
  pyramid.destroy();
  await expect(keep(boxes)).rejects.toThrow(/depth pyramid was used after destroy/);
});

test('an orthographic view must say which way its depth runs', async () => {
  const { build, keep } = await setUp();
  const matrix = mat4.ortho(-9, 9, -9, 9, 50, 0);
  const { texture, image } = depthTexture(8, 8, () => depthAt(25, matrix));
  const boxes = aabbs(square(0, 10), square(0, 40));
  const [unsaid, said] = [{}, { reversedDepth: true }].map((options) => frustumFromMatrix(matrix, options));
  expect(() => build(texture, { view: unsaid })).toThrow(/orthographic.*reversedDepth: true.*reversedDepth: false/);
  expect(() => cpu.cullOccluded(boxes, unsaid, image)).toThrow(/orthographic.*reversedDepth/);
  build(texture, { view: said });
  expect(await keep(boxes, { views: [said] })).toEqual([[0]]);
  expect([...cpu.cullOccluded(boxes, said, image)]).toEqual([0]);
});

test.each([
  ['cube', 6],
  ['2d-array', 1],
])('a compatibility-level device reads each layer of a texture that binds only as %s', async (dimension, layers) => {
  const plain = await freshDevice({ featureLevel: 'compatibility' }, []);
  const pyramid = await createDepthPyramid(plain, { maxWidth: 5, maxHeight: 5 });
  const paint = depthPainter(plain);
  const texture = plain.createTexture({
    size: [5, 5, layers],
    format: 'depth32float',
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING,
    textureBindingViewDimension: dimension,
  });
  const images = Array.from({ length: layers }, (_, layer) =>
    paint(texture, layer, (x, y) => (1 + 25 * layer + 5 * y + x) / 256),
  );
  for (const [layer, { depth }] of images.entries()) {
    const encoder = plain.createCommandEncoder();
    pyramid.encode(encoder, { depth: texture, layer, view });
    plain.queue.submit([encoder.finish()]);
    expect((await pyramid.read()).levels[0].depth).toEqual(depth);
  }
});

test.each([
  ['perspective', projection, mat4.translation([0.01, 0, 0])],
  ['orthographic', mat4.ortho(-9, 9, -9, 9, 1, 100), mat4.rotationY(0.001)],
])('%s depth hides nothing from another place, as after the camera has moved', async (_, lens, move) => {
  const { build, keep } = await setUp();
  const viewOf = (...matrices) =>
    frustumFromMatrix(
      matrices.reduce((a, b) => mat4.multiply(a, b)),
      { reversedDepth: false },
    );
  const camera = mat4.lookAt([300, 20, -700], [301, 20, -703], [0, 1, 0]);
  const hidden = aabbs([309, 19, -731, 311, 21, -729]);
  build(depthTexture(8, 8, () => depthAt(10, lens)).texture, { view: viewOf(lens, camera) });
  const jitter = mat4.translation([0.003, -0.002, 0]);
  expect(await keep(hidden, { views: [viewOf(jitter, lens, camera)] })).toEqual([[]]);
  expect(await keep(hidden, { views: [viewOf(lens, move, camera)] })).toEqual([[0]]);
});
