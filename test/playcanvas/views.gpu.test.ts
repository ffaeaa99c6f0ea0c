// Each of the engine's ways to look at a scene.
import * as pc from 'playcanvas';
import { expect, onTestFinished, test } from 'vitest';
import { SIZE, twins, wall } from './twins.js';

const countsOf = ({ draws }) => draws.filter(({ vertices }) => vertices === 36).map(({ instances }) => instances);

test('cameras with their own layers, viewports and targets each get their own instances, in one batch', async () => {
  const { culledStep } = await twins((world) => {
    const layer = new pc.Layer({ name: 'extra' });
    world.app.scene.layers.push(layer);
    onTestFinished(() => world.app.scene.layers.remove(layer));
    world.addMesh('extra', world.buffer(wall(1)), { layers: [layer.id] });
    world.targets.push(world.target({ origin: pc.RENDERTARGET_ORIGIN_BOTTOM }));
    expect(world.targets[1].flipY).toBe(true);
    const inset = { renderTarget: world.targets[0], rect: new pc.Vec4(0.5, 0, 0.5, 0.4), layers: [layer.id] };
    world.add('inset', 'camera', { ...inset, priority: 1 }).setPosition(-12, 9, 5);
    const layers = [pc.LAYERID_WORLD, layer.id];
    world.flipped = world.add('flipped', 'camera', { renderTarget: world.targets[1], layers, priority: 2 });
    world.flipped.setPosition(10, 15, 18);
  });
  const { culled } = await culledStep();
  expect(countsOf(culled)).toHaveLength(4);
  expect(new Set(countsOf(culled)).size).toBeGreaterThan(2);
  expect(culled.dispatches).toBe(3);
  await culledStep(({ flipped }) => flipped.setEulerAngles(-35, 0, 0));
});

test('a camera that draws to the canvas is culled', async () => {
  const { culledStep } = await twins((world) => {
    world.camera.camera.renderTarget = null;
    const colorBuffer = new pc.Texture(world.device, {
      width: SIZE,
      height: SIZE,
      format: world.device.backBufferFormat,
    });
    world.targets = [new pc.RenderTarget({ colorBuffer, depth: false })];
    const copy = world.app.on('postrender', () => {
      world.device.copyRenderTarget(null, world.targets[0], true, false);
    });
    onTestFinished(() => copy.off());
  });
  await culledStep();
});

test('orthographic, off-centre and oblique projections, and a custom transform, are followed', async () => {
  const { culledStep } = await twins();
  await culledStep(({ camera }) =>
    Object.assign(camera.camera, { projection: pc.PROJECTION_ORTHOGRAPHIC, orthoHeight: 6 }),
  );
  // The wall is in the nearer half of the depth range, which is negative in the engine's own matrices.
  await culledStep(({ camera }) => Object.assign(camera.camera, { nearClip: 9.8, farClip: 50 }));
  await culledStep(({ camera }) => {
    camera.camera.calculateProjection = (matrix) => matrix.setFrustum(0.2, 1.5, -1.2, 0.1, 1, 100);
  });
  await culledStep(({ camera }) => {
    camera.camera.calculateProjection = (matrix) => {
      matrix.setPerspective(90, 1, 5, 100);
      matrix.data[2] = 1.5;
    };
  });
  await culledStep(({ camera }) => {
    camera.camera.calculateTransform = (matrix) => matrix.setTranslate(-14, 11, 8);
  });
});

test('a scene far from the origin loses nothing to rounding', async () => {
  const { culledStep } = await twins(({ parent, camera }) => {
    camera.reparent(parent);
    parent.setPosition(3e5, -2e5, 1e5);
    parent.setEulerAngles(10, 20, 30);
  });
  for (let frame = 0; frame < 4; frame++) await culledStep(({ camera }) => camera.translateLocal(0.4, 0.3, 0));
});

/** A backdrop behind the wall, on which cubes that the camera cannot see throw shadows. */
function addBackdrop(world) {
  const backdrop = world.add('backdrop', 'render', { type: 'plane', castShadows: false });
  backdrop.setPosition(0, 0, -6);
  backdrop.setEulerAngles(90, 0, 0);
  backdrop.setLocalScale(100, 1, 100);
  world.object.node.render.customAabb = new pc.BoundingBox(pc.Vec3.ZERO, new pc.Vec3(22, 22, 2));
}

test('each cascade of a directional shadow gets its own casters', async () => {
  const { culledStep } = await twins((world) => {
    addBackdrop(world);
    world.sun.setEulerAngles(35, 0, 0);
    Object.assign(world.sun.light, { castShadows: true, numCascades: 4, shadowDistance: 18, shadowBias: 0.3 });
  });
  const { plain, culled } = await culledStep();
  expect([countsOf(plain).length, culled.dispatches]).toEqual([5, 3]);
  expect(new Set(countsOf(culled)).size).toBeGreaterThan(3);
  await culledStep(({ sun }) => sun.setEulerAngles(90, 55, 0));
  await culledStep(({ instances }) => instances.setData(wall(0.8)));
  await culledStep(({ camera }) => camera.setPosition(3, 3, -1));
  await culledStep(({ object }) => (object.node.render.castShadows = false));
});

test.each(['spot', 'omni'])('%s lights get the casters that they reach, though the camera sees none', async (type) => {
  const { culledStep } = await twins((world) => {
    addBackdrop(world);
    world.sun.enabled = false;
    world.camera.setPosition(0, 0, -1);
    world.lamp = world.add('lamp', 'light', { type, castShadows: true, range: 14, intensity: 4, outerConeAngle: 50 });
    world.lamp.setPosition(1, 1, 3);
    world.lamp.setEulerAngles(90, 0, 0);
  });
  const { plain, culled } = await culledStep();
  expect(countsOf(plain)).toHaveLength(type === 'spot' ? 2 : 7);
  expect(countsOf(culled)).toHaveLength(type === 'spot' ? 1 : 5);
  await culledStep(({ lamp }) => lamp.setPosition(-2, 0.5, 2));
  await culledStep(({ instances }) => instances.setData(wall(0.8)));
});

test('a CameraFrame with a prepass and jitter gives the same picture in every frame', async () => {
  const { culledStep } = await twins(({ app, camera }) => {
    const frame = new pc.CameraFrame(app, camera.camera);
    Object.assign(frame.taa, { enabled: true, jitter: 1 });
    frame.rendering.sceneDepthMap = true;
    frame.update();
    onTestFinished(() => frame.destroy());
  });
  for (let frame = 0; frame < 4; frame++) {
    const { plain, culled } = await culledStep(({ camera }) => camera.translate(0.13, 0.07, 0));
    expect(countsOf(plain)).toHaveLength(2);
    expect(countsOf(culled)).toEqual([countsOf(culled)[0], countsOf(culled)[0]]);
  }
});

test('the picker finds a mesh that an upload brings into view before its submit', async () => {
  const { culledStep, worlds } = await twins((world) => {
    const instances = world.buffer(wall(100));
    world.addMesh('late', instances).node.setPosition(0, 0, 3);
    const picker = new pc.Picker(world.app, SIZE, SIZE);
    onTestFinished(() => picker.destroy());
    world.draw = async () => {
      world.app.render();
      picker.prepare(world.camera.camera, world.app.scene);
      instances.setData(wall());
      world.picked = (await picker.getSelectionAsync(SIZE / 2, SIZE / 2, 1, 1)).map(({ node }) => node.name);
    };
  });
  await culledStep();
  expect(worlds.map(({ picked }) => picked)).toEqual([['late'], ['late']]);
});

test('the picker, which draws between frames, is culled and picks the same', async () => {
  const { culledStep, worlds } = await twins((world) => {
    world.addMesh('second', world.buffer(wall(1)));
    const picker = new pc.Picker(world.app, SIZE, SIZE);
    onTestFinished(() => picker.destroy());
    world.draw = async () => {
      world.app.render();
      world.camera.translate(5, 0, 0);
      picker.prepare(world.camera.camera, world.app.scene);
      const rows = Array.from({ length: 16 }, (_, k) => picker.getSelectionAsync(4 * k, 4 * k + 1, 1, 1));
      world.picked = (await Promise.all(rows)).map(([object]) => object?.node.name);
    };
  });
  const { culled } = await culledStep();
  expect(countsOf(culled)).toHaveLength(4);
  expect(worlds[1].picked).toEqual(worlds[0].picked);
  expect(new Set(worlds[0].picked)).toEqual(new Set(['wall', 'second', undefined]));
});
