// Draws twin apps, one culled and one not, and compares their pixels.
import * as pc from 'playcanvas';
import { expect, onTestFinished, vi } from 'vitest';
import { cullScene } from 'webgpu-broadphase/playcanvas';
import { drawnBy } from '../../verify/instruments/drawn.js';
import { reasonsOf } from '../helpers/reasons.js';
import { captureWarnings } from '../helpers/warnings.js';

/** The tests also run on an old release, which lacks some features and has faults of its own. */
export const IS_OLD = pc.version.localeCompare('2.24', 'en', { numeric: true }) < 0;
export const SIZE = 64;
const SIDE = 20;
export const COUNT = SIDE * SIDE;
export const COLUMNS = ['ATTR11', 'ATTR12', 'ATTR14', 'ATTR15'].map((semantic) => floats(semantic, 4));

export function floats(semantic, components) {
  return { semantic, components, type: pc.TYPE_FLOAT32 };
}

const differing = (a, b) => a.filter((pixel, k) => pixel !== b[k]).length;
export const at = (x, y, z) => new pc.Mat4().setTranslate(x, y, z).data;

/** A wall of turned cubes, two units apart, of which the camera sees a few. */
export function wall(shift = 0) {
  const matrices = new Float32Array(16 * COUNT);
  for (let id = 0; id < COUNT; id++) {
    const place = new pc.Vec3(2 * (id % SIDE) - SIDE + shift, 2 * Math.floor(id / SIDE) - SIDE, 0);
    const turn = new pc.Quat().setFromEulerAngles(37 * id, 11 * id, 0);
    matrices.set(new pc.Mat4().setTRS(place, turn, pc.Vec3.ONE).data, 16 * id);
  }
  return matrices;
}

/** Keeps this test's warnings from the console. The function that it returns lists those of this package. */
export function watchWarnings() {
  const warnings = captureWarnings();
  return () => warnings().filter((text) => /^cullScene/.test(text));
}

export async function createApp(deviceType = 'webgpu') {
  const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  const graphicsDevice = await pc.createGraphicsDevice(canvas, { deviceTypes: [deviceType], antialias: false });
  const app = new pc.AppBase(canvas);
  const componentSystems = [pc.RenderComponentSystem, pc.CameraComponentSystem, pc.LightComponentSystem];
  app.init(Object.assign(new pc.AppOptions(), { graphicsDevice, componentSystems }));
  app.scene.ambientLight.set(0.2, 0.2, 0.2);
  // Fog shades the unlit cubes by their depth, so that a missing one shows in front of another.
  Object.assign(app.scene.fog, { type: pc.FOG_LINEAR, start: 0, end: 40 });
  app.scene.lighting.shadowAtlasResolution = 256;
  return app;
}

/** One pair for all tests, so that each shader compiles once. */
export const apps = [await createApp(), await createApp()];

/** A lit shader takes several times as long to compile, and each vertex format compiles it again. */
export function unlitMaterial() {
  const material = Object.assign(new pc.StandardMaterial(), { useLighting: false, emissive: pc.Color.RED });
  material.update();
  return material;
}

function createWorld(app) {
  const device = app.graphicsDevice;
  const root = new pc.Entity('root', app);
  app.root.addChild(root);
  const buffers = [];
  onTestFinished(() => {
    if (!app.root) return;
    root.destroy();
    for (const buffer of buffers) buffer.destroy();
  });

  const world = {
    app,
    device,
    add(name, component, options, parent = root) {
      const entity = new pc.Entity(name, app);
      if (component) entity.addComponent(component, options);
      parent.addChild(entity);
      return entity;
    },
    target(options) {
      const colorBuffer = new pc.Texture(device, { width: SIZE, height: SIZE, mipmaps: false });
      return new pc.RenderTarget({ colorBuffer, ...options });
    },
    buffer(data, elements = undefined, options = undefined) {
      const format = elements
        ? new pc.VertexFormat(device, elements)
        : pc.VertexFormat.getDefaultInstancingFormat(device);
      buffers.push(new pc.VertexBuffer(device, format, data.byteLength / format.size, { data, ...options }));
      return buffers.at(-1);
    },
    /** A mesh instance of cubes, on an entity of its own. */
    addMesh(name, buffer, options = undefined) {
      const object = new pc.MeshInstance(pc.Mesh.fromGeometry(device, new pc.BoxGeometry()), unlitMaterial());
      if (buffer) object.setInstancing(buffer);
      world.add(name, 'render', { meshInstances: [object], ...options }, world.parent);
      return object;
    },
    chunks(chunks) {
      world.object.material.getShaderChunks('wgsl').add(chunks);
      world.object.material.shaderChunksVersion = pc.version.replace(/\.\d+$/, '');
      world.object.material.update();
    },
    draw: () => app.render(),
  };
  world.parent = world.add('parent');
  world.targets = [world.target()];
  world.camera = world.add('camera', 'camera', { fov: 50, farClip: 100, renderTarget: world.targets[0] });
  world.camera.setPosition(0, 0, 10);
  world.sun = world.add('sun', 'light', { type: 'directional', shadowResolution: 128 });
  world.sun.setEulerAngles(60, 30, 0);
  world.matrices = wall();
  world.instances = world.buffer(world.matrices);
  world.object = world.addMesh('wall', world.instances);
  return world;
}

async function frameOf(world) {
  const { wgpu } = world.device;
  wgpu.pushErrorScope('validation');
  // The engine's debug build catches errors itself, and prints them.
  const errors = vi.spyOn(console, 'error');
  const drawn = await drawnBy(wgpu, world.draw);
  const pictures = world.targets.map(({ colorBuffer }) => colorBuffer.read(0, 0, SIZE, SIZE, { immediate: true }));
  const pixels = (await Promise.all(pictures)).flatMap(({ buffer }) => [...new Uint32Array(buffer)]);
  expect((await wgpu.popErrorScope())?.message).toBeUndefined();
  const printed = errors.mock.calls.map(([text]) => text);
  errors.mockRestore();
  expect(printed).toEqual([]);
  return { ...drawn, pixels };
}

/** `customise` runs before culling starts. */
export async function twins(customise, options = undefined, pair = apps) {
  // Jitter follows a device's count of frames, and an earlier test may have drawn with only one of the two.
  const renderVersion = Math.max(...pair.map((app) => app.graphicsDevice.renderVersion));
  for (const app of pair) app.graphicsDevice.renderVersion = renderVersion;
  const worlds = pair.map(createWorld);
  for (const world of worlds) customise?.(world);
  const culling = await cullScene(pair[1], options);
  onTestFinished(culling.dispose);
  let previous = [];

  /** Applies a change to both, and expects the very next frames to be alike, and unlike the last unless it is unseen. */
  async function step(change, { isUnseen = false } = {}) {
    for (const world of worlds) change?.(world);
    const [plain, culled] = [await frameOf(worlds[0]), await frameOf(worlds[1])];
    const shows = previous.length > 0 ? differing(plain.pixels, previous) > 0 : new Set(plain.pixels).size > 1;
    expect(shows, `whether ${change} shows`).toBe(!isUnseen);
    expect(differing(culled.pixels, plain.pixels), `after ${change}`).toBe(0);
    previous = plain.pixels;
    return { plain, culled };
  }

  /** The same, and expects that most instances were dropped. */
  async function culledStep(change, options) {
    const frames = await step(change, options);
    expect(reasonsOf(culling)).toEqual([]);
    expect(frames.culled.instances, `after ${change}`).toBeLessThan(0.5 * frames.plain.instances);
    return frames;
  }

  return { step, culledStep, culling, worlds };
}
