// Draws twin scenes, one culled and one not, and compares their pixels.
import * as THREE from 'three/webgpu';
import { afterAll, expect, onTestFinished } from 'vitest';
import { cullInstances, cullScene } from 'webgpu-broadphase/three';
import { drawnBy } from '../../verify/instruments/drawn.js';
import { device } from '../helpers/gpu.js';
import { reasonsOf } from '../helpers/reasons.js';
import { captureWarnings } from '../helpers/warnings.js';

const SIZE = 128;
export const SIDE = 20;

export const at = (x, y, z) => new THREE.Matrix4().makeTranslation(x, y, z);
export const differing = (a, b) => a.filter((pixel, k) => pixel !== b[k]).length;
export const shades = (length) => Float32Array.from({ length }, (_, k) => ((k * 37) % 101) / 100);

/** A field of cubes, of which the camera sees a few. */
export function field(customise, renderer) {
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshNormalNodeMaterial(), SIDE * SIDE);
  for (let id = 0; id < mesh.count; id++)
    mesh.setMatrixAt(id, at(2 * (id % SIDE) - SIDE, 2 * Math.floor(id / SIDE) - SIDE, 0));
  mesh.frustumCulled = false;
  const parent = new THREE.Group().add(mesh);
  const camera = new THREE.PerspectiveCamera(50, 1, 0.1, 100);
  camera.position.z = 10;
  const world = {
    renderer,
    mesh,
    parent,
    camera,
    scene: new THREE.Scene().add(parent),
    draw: () => renderer.render(world.scene, world.camera),
  };
  customise?.(world);
  return world;
}

/** Keeps this test's warnings from the console. The function that it returns lists those of this package. */
export function watchWarnings() {
  const warnings = captureWarnings();
  return () => warnings().filter((text) => /^(cullInstances|cullScene|collectParts)/.test(text));
}

/** All renderers share the tests' device, so that each kernel compiles once, and any validation error fails the test. */
export function createRenderer(parameters) {
  return new THREE.WebGPURenderer({ device, ...parameters }).init();
}

/** A renderer for a whole file. */
export async function createStage() {
  const stage = stageOn(await createRenderer());
  afterAll(() => stage.renderer.dispose());
  return stage;
}

/** A renderer for one test. */
export async function createTestStage(parameters) {
  const stage = stageOn(await createRenderer(parameters));
  onTestFinished(() => stage.renderer.dispose());
  return stage;
}

function stageOn(renderer) {
  renderer.shadowMap.enabled = true;
  const target = new THREE.RenderTarget(SIZE, SIZE);

  async function pixelsOf(world) {
    renderer.setRenderTarget(target);
    world.draw();
    return new Uint32Array((await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE)).buffer);
  }

  /** The pixels, and what was really drawn. */
  async function frameOf(world) {
    let pixels;
    const drawn = await drawnBy(renderer.backend.device, () => {
      pixels = pixelsOf(world);
    });
    return { ...drawn, pixels: await pixels };
  }

  /** `compare` applies a change to both twins, and expects their very next frames to be alike, and unlike the last. */
  function createTwins(customise, capture) {
    const [plain, culled] = [field(customise, renderer), field(customise, renderer)];
    let previous = new Uint32Array(SIZE * SIZE);
    async function compare(change) {
      for (const world of [plain, culled]) change?.(world);
      // three.js draws shadows once a frame.
      await new Promise(requestAnimationFrame);
      const frames = { plain: await capture(plain), culled: await capture(culled) };
      expect(differing(frames.plain.pixels, previous), 'the change must show').toBeGreaterThan(0);
      expect(differing(frames.culled.pixels, frames.plain.pixels), `after ${change}`).toBe(0);
      previous = frames.plain.pixels;
      return frames;
    }
    return { culled, compare };
  }

  /** Under cullInstances. `step` gives the visible ids, and `culledStep` also expects that most were dropped. */
  async function twins(customise, options) {
    const { culled, compare } = createTwins(customise, async (world) => ({ pixels: await pixelsOf(world) }));
    const culling = await cullInstances(renderer, culled.mesh, options);
    onTestFinished(culling.dispose);
    async function step(change) {
      await compare(change);
      return (await culling.read()).visible;
    }
    async function culledStep(change) {
      const visible = await step(change);
      expect(culling.bypassed).toBeNull();
      expect(visible.length).toBeLessThan(SIDE * SIDE * 0.5);
      return visible;
    }
    return { step, culledStep, culling, culled };
  }

  /** The same under cullScene. `step` gives each twin's frame. `world.options` go to `configure`. */
  async function sceneTwins(customise, options) {
    const { culled, compare: step } = createTwins(customise, frameOf);
    const culling = await cullScene(renderer, culled.scene, options);
    onTestFinished(culling.dispose);
    if (culled.options) culling.configure(culled.mesh, culled.options);
    async function culledStep(change) {
      const frames = await step(change);
      expect(reasonsOf(culling)).toEqual([]);
      expect(frames.culled.instances).toBeLessThan(0.5 * frames.plain.instances);
      return frames;
    }
    return { step, culledStep, culling, culled };
  }

  return { renderer, pixelsOf, frameOf, twins, sceneTwins };
}
