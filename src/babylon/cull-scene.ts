import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { checkDistance, checkKeys, describe } from '../arguments/values.js';
import { type Bypass, createBypasses } from '../engines/bypasses.js';
import type { CountsDrawn } from '../engines/drawn-count.js';
import { cullNothing, startHandle } from '../engines/handle.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { attach } from './attachment.js';
import { deviceOf } from './internals/engine.js';
import { misfitOf } from './internals/release.js';

export interface SceneCullingOptions extends TuningOptions {
  /**
   * The farthest that any material plugin moves a vertex, in the units of the space where it does so. Without it, a mesh
   * whose plugin moves vertices is drawn whole.
   */
  maxDisplacement?: number;
}

export interface SceneCulling extends CountsDrawn {
  /** The meshes whose thin instances were all drawn in some pass of their latest frame, each with the cause and remedy. */
  readonly bypassed: Bypass<Mesh>[];
  /** Leaves the scene as it was, and frees the GPU memory. Disposing of the scene does so too. */
  dispose(): void;
}

/**
 * From now on each camera, shadow map and render target of the scene draws only the thin instances that it can see. The
 * picture stays the same, and changes to the scene need no further call. The engine must be a `WebGPUEngine`.
 */
export async function cullScene(scene: Scene, options: SceneCullingOptions = {}): Promise<SceneCulling> {
  checkScene(scene);
  checkKeys(options, ['maxDisplacement', 'tuning']);
  const { tuning, maxDisplacement } = options;
  checkDistance('maxDisplacement', maxDisplacement);
  const misfit = misfitOf(scene);
  if (misfit) {
    const adapter = cullNothing(misfit, () => instancedMeshesOf(scene));
    return startHandle(scene, 'scene', adapter);
  }

  const engine = scene.getEngine();
  const bypasses = createBypasses<Mesh>('cullScene', ({ name }) => name);
  const note = (mesh: Mesh, reason: string | null) => bypasses.note(mesh, engine.frameId, reason);
  return startHandle(scene, 'scene', {
    attach: () => attach(scene, { tuning, maxDisplacement, note }),
    listen({ onLost, onRestored, dispose }) {
      const observers = [
        engine.onContextLostObservable.add(onLost),
        engine.onContextRestoredObservable.add(onRestored),
        scene.onDisposeObservable.add(dispose),
      ];
      return () => {
        for (const observer of observers) observer.remove(true);
      };
    },
    bypassed() {
      const meshes = new Set(instancedMeshesOf(scene));
      return bypasses.list((mesh) => meshes.has(mesh));
    },
  });
}

function checkScene(scene: Scene): void {
  if (typeof scene?.getEngine !== 'function' || !Array.isArray(scene.meshes))
    throw new TypeError(`scene is ${describe(scene)}; pass a Babylon.js Scene.`);
  if (scene.isDisposed) throw new Error('The scene is disposed; pass one that is still in use.');
  if (!scene.getEngine().isWebGPU)
    throw new Error(
      'cullScene needs compute shaders, which WebGL lacks. Create the scene on a WebGPUEngine, or call cullScene only if engine.isWebGPU.',
    );
  if (!deviceOf(scene)) throw new Error('The engine has no device yet; await engine.initAsync() first.');
}

function instancedMeshesOf(scene: Scene): Mesh[] {
  return scene.meshes.filter((mesh) => mesh.hasThinInstances && mesh.isVisible && mesh.isEnabled()) as Mesh[];
}
