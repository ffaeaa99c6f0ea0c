// The call itself: what it refuses, and how it ends.

import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { Scene } from '@babylonjs/core/scene.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cullScene } from 'webgpu-broadphase/babylon';
import {
  boxes,
  COUNT,
  createEngine,
  createScene,
  frameOf,
  IS_OLD,
  scatter,
  sharedEngine,
  turn,
  twins,
} from './twins.js';

const oneMesh = ({ scene }) => ({ mesh: boxes(scene) });

/** The methods that hide those of the engine's classes, and all that meshes have. */
const methods = () => [
  ...[sharedEngine, sharedEngine._device, sharedEngine._device.queue].flatMap((object) =>
    Object.keys(object).filter((name) => name in Object.getPrototypeOf(object)),
  ),
  ...Object.values(Object.getOwnPropertyDescriptors(Mesh.prototype)).map(({ value }) => value),
];

test('refuses an engine without WebGPU, and bad arguments', async () => {
  const engine = new NullEngine();
  onTestFinished(() => engine.dispose());
  await expect(cullScene(new Scene(engine))).rejects.toThrow(/WebGL lacks\. Create the scene on a WebGPUEngine/);
  await expect(cullScene(sharedEngine)).rejects.toThrow(/; pass a Babylon.js Scene/);
  await expect(cullScene()).rejects.toThrow(/^scene is undefined/);
  const { scene } = createScene(sharedEngine);
  await expect(cullScene(scene, { maxDisplacement: -1 })).rejects.toThrow(/^maxDisplacement is -1/);
  await expect(cullScene(scene, { oclusion: true })).rejects.toThrow(/^'oclusion' is no option.*occlusion/);
  await expect(cullScene(scene, { tuning: 'fast' })).rejects.toThrow(/^tuning is 'fast'/);
  scene.dispose();
  await expect(cullScene(scene)).rejects.toThrow(/is disposed/);
});

test('dispose leaves the scene and the engine as they were, and frees every buffer', async () => {
  const before = methods();
  const made = vi.spyOn(GPUDevice.prototype, 'createBuffer');
  const destroyed = vi.spyOn(GPUBuffer.prototype, 'destroy');
  onTestFinished(() => vi.restoreAllMocks());
  const { frame, culledFrame, culled, culling } = await twins(oneMesh);
  await culledFrame();
  culling.dispose();
  culling.dispose();
  expect(methods()).toEqual(before);
  const ours = made.mock.results.map(({ value }) => value).filter(({ label }) => /culling|read-back/.test(label));
  expect(ours.length).toBeGreaterThan(0);
  expect(ours.filter((buffer) => !destroyed.mock.contexts.includes(buffer))).toEqual([]);
  const after = await frame(turn);
  expect([after.culled.boxes, after.culled.submits, after.culled.dispatches]).toEqual([COUNT, after.plain.submits, 0]);

  await cullScene(culled.scene, { tuning: 'hardware' });
  await culledFrame();
  culled.scene.dispose();
  expect(methods()).toEqual(before);
});

test('dispose in the middle of a frame keeps that frame', async () => {
  const before = methods();
  const { frame, culled, culling } = await twins(oneMesh);
  culled.scene.onAfterRenderObservable.addOnce(() => culling.dispose());
  await frame();
  expect(methods()).toEqual(before);
  expect((await frame()).culled.boxes).toBe(COUNT);
});

test('two culled scenes on one engine end in either order', async () => {
  const before = methods();
  const [first, second] = [await twins(oneMesh), await twins(oneMesh)];
  await first.culledFrame();
  first.culling.dispose();
  expect((await first.frame()).culled.boxes).toBe(COUNT);
  await second.culledFrame();
  second.culling.dispose();
  expect(methods()).toEqual(before);
});

// The old release fails to draw after that, with or without culling.
test.skipIf(IS_OLD)('carries on after the engine has replaced a lost device', async () => {
  const engine = await createEngine();
  onTestFinished(() => engine.dispose());
  const { culled, culledFrame } = await twins(oneMesh, { engine });
  await culledFrame();
  const restored = new Promise((resolve) => engine.onContextRestoredObservable.addOnce(resolve));
  engine._device.destroy();
  await restored;
  await vi.waitUntil(async () => (await frameOf(culled.scene)).dispatches > 0, { timeout: 60_000 });
  await culledFrame(turn);
});

test('steps aside when an engine that ignores losses loses its device', async () => {
  const engine = await createEngine({ doNotHandleContextLost: true });
  onTestFinished(() => engine.dispose());
  const { culled, culledFrame } = await twins(oneMesh, { engine });
  await culledFrame();
  engine._device.destroy();
  await engine._device.lost;
  engine.beginFrame();
  culled.scene.render();
  expect(() => engine.endFrame()).not.toThrow();
  expect(Object.hasOwn(engine, 'flushFramebuffer')).toBe(false);
});

test('countDrawn gives the instances that a frame really draws', async () => {
  const { culledFrame, culling } = await twins(({ scene }) => ({
    meshes: [1, 2].map((seed) => boxes(scene, scatter(300, seed))),
  }));
  let frames;
  const drawn = await culling.countDrawn(async () => {
    frames = await culledFrame();
  });
  expect(drawn).toBe(frames.culled.boxes);
  await expect(culling.countDrawn('frame')).rejects.toThrow(/^renderFrame is 'frame'/);
  culling.dispose();
  expect(await culling.countDrawn()).toBe(0);
});
