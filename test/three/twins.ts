// Draws twin scenes, one culled and one not, and compares their pixels.
import * as THREE from 'three/webgpu';
import { expect, onTestFinished, vi } from 'vitest';
import { cullInstances, cullScene } from 'webgpu-broadphase/three';
import { drawnBy } from '../../verify/drawn.js';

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
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return () =>
    warn.mock.calls.map(([text]) => text).filter((text) => /^(cullInstances|cullScene|collectParts)/.test(text));
}

export async function createStage(parameters) {
  const renderer = await new THREE.WebGPURenderer(parameters).init();
  renderer.shadowMap.enabled = true;
  const target = new THREE.RenderTarget(SIZE, SIZE);
  const { device } = renderer.backend;

  async function pixelsOf(world) {
    device.pushErrorScope('validation');
    renderer.setRenderTarget(target);
    world.draw();
    expect((await device.popErrorScope())?.message).toBeUndefined();
    return new Uint32Array((await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE)).buffer);
  }

  async function twins(customise, options) {
    const [plain, culled] = [field(customise, renderer), field(customise, renderer)];
    const culling = await cullInstances(renderer, culled.mesh, options);
    onTestFinished(culling.dispose);
    let previous = new Uint32Array(SIZE * SIZE);
    /** Applies a change to both, and expects the very next frames to be alike, and unlike the last. */
    async function step(change) {
      for (const world of [plain, culled]) change?.(world);
      // three.js draws shadows once a frame.
      await new Promise(requestAnimationFrame);
      const [expected, actual] = [await pixelsOf(plain), await pixelsOf(culled)];
      expect(differing(expected, previous), 'the change must show').toBeGreaterThan(0);
      expect(differing(actual, expected), `after ${change}`).toBe(0);
      previous = expected;
      return (await culling.read()).visible;
    }
    /** The same, and expects that most instances were dropped. */
    async function culledStep(change) {
      const visible = await step(change);
      expect(culling.bypassed).toBeNull();
      expect(visible.length).toBeLessThan(SIDE * SIDE * 0.5);
      return visible;
    }
    return { step, culledStep, culling, culled };
  }

  /** The same for cullScene. `step` gives what each twin really drew. `world.options` go to `configure`. */
  async function sceneTwins(customise, options) {
    const [plain, culled] = [field(customise, renderer), field(customise, renderer)];
    const culling = await cullScene(renderer, culled.scene, options);
    onTestFinished(culling.dispose);
    if (culled.options) culling.configure(culled.mesh, culled.options);
    let previous = new Uint32Array(SIZE * SIZE);
    async function frameOf(world) {
      let pixels;
      const drawn = await drawnBy(device, () => {
        pixels = pixelsOf(world);
      });
      return { ...drawn, pixels: await pixels };
    }
    async function step(change, { shows = true } = {}) {
      for (const world of [plain, culled]) change?.(world);
      await new Promise(requestAnimationFrame);
      const frames = { plain: await frameOf(plain), culled: await frameOf(culled) };
      if (shows) expect(differing(frames.plain.pixels, previous), 'the change must show').toBeGreaterThan(0);
      expect(differing(frames.culled.pixels, frames.plain.pixels), `after ${change}`).toBe(0);
      previous = frames.plain.pixels;
      return frames;
    }
    async function culledStep(change) {
      const frames = await step(change);
      expect(culling.bypassed.map(({ reason }) => reason)).toEqual([]);
      expect(frames.culled.instances).toBeLessThan(0.5 * frames.plain.instances);
      return frames;
    }
    return { step, culledStep, frameOf, culling, culled };
  }

  return { renderer, pixelsOf, twins, sceneTwins };
}
