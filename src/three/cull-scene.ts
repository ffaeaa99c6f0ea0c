import type { Object3D, WebGPURenderer } from 'three/webgpu';
import { describe } from '../arguments/values.js';
import { type Culling, startCulling } from '../engines/culling.js';
import { checkSceneOptions, type SceneCullingOptions } from '../engines/settings.js';
import { createAdapter } from './internals/adapter.js';
import { deviceOf } from './internals/backend.js';
import type { ObjectOptions } from './settings.js';

export type SceneCulling = Culling<Object3D, ObjectOptions>;

/**
 * Makes a renderer draw only those instances under `scene` that are in view, for each camera, shadow and mirror. The
 * picture stays the same: a draw is culled only if its shader shows that to be safe.
 */
export async function cullScene(
  renderer: WebGPURenderer,
  scene: Object3D,
  options: SceneCullingOptions = {},
): Promise<SceneCulling> {
  await deviceOf(renderer);
  if (!scene?.isObject3D) throw new TypeError(`scene is ${describe(scene)}; pass a Scene, or an object in one.`);
  checkSceneOptions(options);
  return (await startCulling(renderer, () => createAdapter(renderer), scene, { caller: 'cullScene', options })).culling;
}
