// One small scene in each engine, so that a feature has the same test in all three. A camera looks along -z.
import { expect, onTestFinished } from 'vitest';
import { mat4 } from 'wgpu-matrix';
import { drawnBy } from '../../verify/instruments/drawn.js';
import { createRandom } from '../../verify/scenes/random.js';
import * as babylon from './worlds/babylon.js';
import * as playcanvas from './worlds/playcanvas.js';
import * as three from './worlds/three.js';

export const ENGINES = [
  ['three.js', three],
  ['Babylon.js', babylon],
  ['PlayCanvas', playcanvas],
];

const SIZE = 64;
/** The indices of a box. */
const BOX = 36;

export const at = (...places) => Float32Array.from(places.flatMap((place) => [...mat4.translation(place)]));

/** Turned boxes within `reach` of `center`, on each axis. */
export function scatter(count, seed = 1, reach = [40, 5, 40], center = [0, 0, 0]) {
  const { between } = createRandom(seed);
  const matrices = new Float32Array(16 * count);
  for (let id = 0; id < count; id++) {
    const place = mat4.translation(center.map((middle, k) => middle + between(-reach[k], reach[k])));
    matrices.set(mat4.rotateY(mat4.rotateX(place, between(0, 6)), between(0, 6)), 16 * id);
  }
  return matrices;
}

/** One frame's pixels, and what it really drew. A WebGPU error fails the test. */
export async function frameOf(world) {
  await world.ready();
  world.device.pushErrorScope('validation');
  let reading;
  const drawn = await drawnBy(world.device, () => {
    reading = world.drawAndRead();
  });
  const pixels = new Uint32Array((await reading).buffer);
  expect((await world.device.popErrorScope())?.message).toBeUndefined();
  const inColor = drawn.draws.filter(({ vertices, isDepthOnly }) => vertices === BOX && !isDepthOnly);
  return { ...drawn, pixels, boxes: inColor.reduce((sum, { instances }) => sum + instances, 0) };
}

export function expectSamePicture(actual, expected, message = 'pixels that differ') {
  expect(actual.pixels.filter((pixel, k) => pixel !== expected.pixels[k]).length, message).toBe(0);
}

/** SwiftShader can give a sliver that it has clipped a depth that is far too near, and occlusion removes that speck. */
export function expectSameWithinBorder(actual, expected, message) {
  const isInner = (_, k) => [k % SIZE, Math.floor(k / SIZE)].every((place) => place > 0 && place < SIZE - 1);
  expectSamePicture({ pixels: actual.pixels.filter(isInner) }, { pixels: expected.pixels.filter(isInner) }, message);
}

/** `twin` is 0 for a world that stays plain, and 1 for one that is culled. `build` returns what later changes need. */
export function worldOf({ createWorld }, twin, build) {
  const world = createWorld(twin, SIZE);
  world.look(0, 0, 0);
  return Object.assign(world, build?.(world));
}

export async function cull(world, options) {
  const culling = await world.cull(options);
  onTestFinished(culling.dispose);
  return culling;
}

/** `step` changes both worlds, expects the same picture of them, and gives their frames. */
export function twinsOf(engine, build, compare = expectSamePicture) {
  const [plain, culled] = [0, 1].map((twin) => worldOf(engine, twin, build));
  async function step(change, message) {
    for (const world of [plain, culled]) change?.(world);
    const frames = { plain: await frameOf(plain), culled: await frameOf(culled) };
    compare(frames.culled, frames.plain, message);
    return frames;
  }
  return { plain, culled, step };
}
