// Two equal scenes on one real engine, one of them culled, and what their frames draw.
import glslangScript from '@babylonjs/core/assets/glslang/glslang.js?url';
import glslangWasm from '@babylonjs/core/assets/glslang/glslang.wasm?url';
import twgslScript from '@babylonjs/core/assets/twgsl/twgsl.js?url';
import twgslWasm from '@babylonjs/core/assets/twgsl/twgsl.wasm?url';
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { Effect } from '@babylonjs/core/Materials/effect.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Matrix, Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { Logger } from '@babylonjs/core/Misc/logger.js';
import { Scene } from '@babylonjs/core/scene.js';
import { expect, onTestFinished, vi } from 'vitest';
import { cullScene } from 'webgpu-broadphase/babylon';
import { drawnBy } from '../../verify/instruments/drawn.js';
import { createRandom } from '../../verify/scenes/random.js';
import { reasonsOf } from '../helpers/reasons.js';

const SIZE = 64;
export const COUNT = 300;
/** The indices of a box. */
export const BOX = 36;

/** The tests also run on an old release, which lacks some features and has faults of its own. */
export const IS_OLD = WebGPUEngine.Version.localeCompare('9.37', 'en', { numeric: true }) < 0;

Logger.LogLevels = Logger.ErrorLogLevel;
// Otherwise a scene takes its shaders with it, and the next test compiles them again.
Effect.PersistentMode = true;

export async function createEngine(options = {}) {
  const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  const engine = new WebGPUEngine(canvas, { antialias: false, ...options });
  // By default the compilers for GLSL would come from a CDN.
  await engine.initAsync(
    { jsPath: glslangScript, wasmPath: glslangWasm },
    { jsPath: twgslScript, wasmPath: twgslWasm },
  );
  engine.setSize(SIZE, SIZE);
  return engine;
}

/** Shared, so that each shader compiles once. */
export const sharedEngine = await createEngine();

/** Matrices all round the origin, turned and stretched. */
export function scatter(count = COUNT, seed = 1, { reach = 20, center = [0, 0, 0] } = {}) {
  const { between } = createRandom(seed);
  const matrices = new Float32Array(16 * count);
  for (let id = 0; id < count; id++) {
    const scale = new Vector3(between(0.5, 2), between(0.5, 2), between(0.5, 2));
    const turn = Quaternion.FromEulerAngles(between(0, 6), between(0, 6), between(0, 6));
    const [angle, distance] = [between(0, 2 * Math.PI), reach * between(0.3, 1)];
    const place = new Vector3(distance * Math.sin(angle), reach * between(-0.2, 0.2), distance * Math.cos(angle));
    Matrix.Compose(scale, turn, place.addInPlaceFromFloats(...center)).copyToArray(matrices, 16 * id);
  }
  return matrices;
}

export const turn = ({ camera }) => {
  camera.rotation.y += 1.3;
};

export const at = (...places) => Float32Array.from(places.flatMap((place) => [...Matrix.Translation(...place).m]));

export function colors(count = COUNT, seed = 2) {
  const { between } = createRandom(seed);
  return Float32Array.from({ length: 4 * count }, (_, k) => (k % 4 === 3 ? 1 : between(0.2, 1)));
}

/** The engine's own test of the whole mesh is off, so that whatever is left out is our doing. */
export function boxes(scene, matrices = scatter(), { isStatic = true, updatable = false, name = 'boxes' } = {}) {
  const mesh = CreateBox(name, { updatable }, scene);
  mesh.material = new StandardMaterial(name, scene);
  mesh.alwaysSelectAsActiveMesh = true;
  if (matrices) mesh.thinInstanceSetBuffer('matrix', matrices, 16, isStatic);
  return mesh;
}

/** Adds WGSL to a material's shaders, by the names of the places for it. */
export function addPlugin(material, name, { vertex = {}, fragment = {}, attributes = [] }) {
  class Plugin extends MaterialPluginBase {
    isCompatible() {
      return true;
    }
    getClassName() {
      return name;
    }
    getAttributes(names) {
      names.push(...attributes);
    }
    getCustomCode(stage) {
      return stage === 'vertex' ? vertex : fragment;
    }
  }
  return new Plugin(material, name, 200, { [name.toUpperCase()]: true }, true, true);
}

export function createScene(engine, options) {
  const scene = new Scene(engine, options);
  onTestFinished(() => scene.dispose());
  const camera = new FreeCamera('camera', Vector3.Zero(), scene);
  [camera.minZ, camera.maxZ] = [0.5, 60];
  const sky = new HemisphericLight('sky', new Vector3(0.3, 1, -0.5), scene);
  return { scene, camera, sky, engine };
}

/** Renders one frame. A WebGPU error fails the test. */
export async function frameOf(scene, render = () => scene.render()) {
  const engine = scene.getEngine();
  const device = engine._device;
  let reading;
  device.pushErrorScope('validation');
  const drawn = await drawnBy(device, () => {
    engine.beginFrame();
    render();
    engine.endFrame();
    reading = engine.readPixels(0, 0, SIZE, SIZE, true, false);
  });
  expect((await device.popErrorScope())?.message).toBeUndefined();
  const pixels = new Uint32Array((await reading).buffer);
  const of = (wanted) => drawn.draws.filter(wanted).reduce((sum, { instances }) => sum + instances, 0);
  // Reading the pixels is a submit too.
  return { ...drawn, submits: drawn.submits - 1, pixels, of, boxes: of(({ vertices }) => vertices === BOX) };
}

/** `build` fills a scene, and returns what later changes need. */
export async function twins(build, { engine = sharedEngine, sceneOptions = undefined, ...options } = {}) {
  const worlds = [];
  for (let k = 0; k < 2; k++) {
    const world = createScene(engine, sceneOptions);
    worlds.push(Object.assign(world, await build(world)));
  }
  const [plain, culled] = worlds;
  const culling = await cullScene(culled.scene, options);

  /** Changes both scenes, and expects the same picture of them. */
  async function frame(change = () => {}, { mayBeBlank = false } = {}) {
    const frames = [];
    for (const world of worlds) {
      await change(world);
      await vi.waitUntil(() => world.scene.isReady(), { timeout: 60_000, interval: 5 });
      frames.push(await frameOf(world.scene, world.render));
    }
    const [whole, part] = frames;
    expect(whole.pixels.filter((pixel, k) => pixel !== part.pixels[k]).length, 'pixels that differ').toBe(0);
    if (!mayBeBlank) expect(new Set(whole.pixels).size, 'colours in the picture').toBeGreaterThan(1);
    return { plain: whole, culled: part };
  }

  /** Also expects that most boxes are left out, and nothing is bypassed. */
  async function culledFrame(change, share = 0.5) {
    const frames = await frame(change);
    expect(reasonsOf(culling)).toEqual([]);
    expect(frames.culled.boxes).toBeGreaterThan(0);
    expect(frames.culled.boxes).toBeLessThan(share * frames.plain.boxes);
    return frames;
  }

  return { plain, culled, culling, frame, culledFrame };
}
