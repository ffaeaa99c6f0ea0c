// Starting, stopping and refusing.
import * as pc from 'playcanvas';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cullScene } from 'webgpu-broadphase/playcanvas';
import { apps, COUNT, createApp, IS_OLD, twins, wall } from './twins.js';

const move = ({ camera }) => camera.translate(1, 0, 0);

test('dispose() leaves the app as it was and frees every buffer, and culling can start again', async () => {
  const [, app] = apps;
  const methods = () =>
    [app, app.graphicsDevice, app.renderer, app.graphicsDevice.wgpu, app.graphicsDevice.wgpu.queue].map((part) =>
      Object.keys(part).filter((key) => typeof part[key] === 'function'),
    );
  const before = methods();
  const created = vi.spyOn(GPUDevice.prototype, 'createBuffer');
  const destroyed = vi.spyOn(GPUBuffer.prototype, 'destroy');
  onTestFinished(() => vi.restoreAllMocks());
  const { step, culledStep, culling } = await twins();
  await culledStep();
  culling.dispose();
  culling.dispose();
  const ours = created.mock.results.map(({ value }) => value).filter(({ label }) => /culling|read-back/.test(label));
  expect(ours.length).toBeGreaterThan(4);
  expect(ours.filter((buffer) => !destroyed.mock.contexts.includes(buffer))).toEqual([]);
  expect(methods()).toEqual(before);
  const { plain, culled } = await step(({ instances }) => instances.setData(wall(7.5)));
  expect(culled).toEqual(plain);
  onTestFinished((await cullScene(app)).dispose);
  await culledStep(move);
});

test('dispose() in the middle of a frame spoils nothing', async () => {
  const { step, culling } = await twins();
  apps[1].once('postrender', culling.dispose);
  await step();
  expect((await step(move)).culled.instances).toBe(COUNT);
});

// The old release goes on using textures of the lost device, with or without culling.
test.skipIf(IS_OLD)(
  'culling comes back after the engine has replaced a lost device, and ends with the app',
  async () => {
    const pair = [apps[0], await createApp()];
    const { step, culledStep, culling } = await twins(undefined, undefined, pair);
    await culledStep();
    const device = pair[1].graphicsDevice;
    const lost = device.wgpu;
    await device.handleDeviceLost({ reason: 'unknown', message: 'on purpose' });
    lost.destroy();
    await vi.waitFor(async () => expect((await step(move)).culled.instances).toBeLessThan(COUNT), 60_000);
    await culledStep(({ instances }) => instances.setData(wall(0.5)));
    pair[1].destroy();
    expect([Object.hasOwn(device, 'draw'), culling.bypassed]).toEqual([false, []]);
  },
);

test('WebGL and wrong arguments are refused', async () => {
  const webgl = await createApp('webgl2');
  onTestFinished(() => webgl.destroy());
  await expect(cullScene(webgl)).rejects.toThrow(/WebGL has no compute shaders.*deviceTypes/);
  await expect(cullScene(apps[1].scene)).rejects.toThrow(/app is a .*Scene; pass a PlayCanvas Application/);
  await expect(cullScene(new pc.AppBase(document.createElement('canvas')))).rejects.toThrow(/call its init\(\) first/);
  await expect(cullScene(apps[1], { oclusion: true })).rejects.toThrow(/^'oclusion' is no option.*occlusion/);
  await expect(cullScene(apps[1], { maxDisplacement: -1 })).rejects.toThrow(/maxDisplacement is -1/);
});

test('countDrawn gives the instances that the next animation frame draws', async () => {
  const { culledStep, culling } = await twins();
  const { culled } = await culledStep();
  requestAnimationFrame(() => apps[1].render());
  expect(await culling.countDrawn()).toBe(culled.instances);
});
