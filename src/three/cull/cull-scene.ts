import type { Mesh, Object3D, WebGPURenderer } from 'three/webgpu';
import { checkKeys, describe } from '../../arguments/values.js';
import { type Bypass, createBypasses } from '../../engines/bypasses.js';
import { type CountsDrawn, countNone } from '../../engines/drawn-count.js';
import { createOcclusion } from '../../engines/occlusion.js';
import { deviceOf, versionObstacle } from '../backend.js';
import { hasInstances, isWithin } from '../objects.js';
import { nameOf, type Owner } from './owner.js';
import type { PlaceSource } from './place-sources.js';
import { checkCommonSettings, checkSettings, type ObjectOptions, type Settings } from './settings.js';
import { type StartedCulling, startCulling } from './start-culling.js';

export interface SceneCullingOptions extends Pick<ObjectOptions, 'maxDisplacement' | 'minSize'> {
  /** Also leaves out the instances that lie behind something opaque. */
  occlusion?: boolean;
}

export interface SceneCulling extends CountsDrawn {
  /** The objects of the scene that were drawn whole when they were last drawn, each with the reason and the remedy. */
  readonly bypassed: Bypass<Object3D>[];
  /** Sets one object's options, in place of those that it had. */
  configure(object: Object3D, options: ObjectOptions): void;
  /** Frees the GPU buffers, and leaves the scene as it was. */
  dispose(): void;
}

/**
 * Makes a renderer draw only those instances under `scene` that are in view, for each camera, shadow and mirror. The
 * picture stays the same: a draw is culled only if its shader shows that to be safe.
 */
export async function cullScene(
  renderer: WebGPURenderer,
  scene: Object3D,
  options: SceneCullingOptions = {},
): Promise<SceneCulling> {
  const device = await deviceOf(renderer);
  if (!scene?.isObject3D) throw new TypeError(`scene is ${describe(scene)}; pass a Scene, or an object in one.`);
  checkKeys(options, ['occlusion', 'minSize', 'maxDisplacement']);
  if (typeof (options.occlusion ?? false) !== 'boolean')
    throw new TypeError(`occlusion is ${describe(options.occlusion)}; pass true or false.`);
  const common = checkCommonSettings(options);
  const bypasses = createBypasses('cullScene', nameOf);
  const configured = new WeakMap<Object3D, Settings>();
  const withBuffers = new Set<PlaceSource>();
  const wrongVersion = versionObstacle();
  const owner: Owner = { settingsOf: (object) => configured.get(object) ?? common, note: bypasses.note };
  let started: StartedCulling | undefined;
  let disposed = false;

  if (wrongVersion) bypasses.note(scene, 0, wrongVersion);
  else {
    if (options.occlusion) owner.occlusion = await createOcclusion(device);
    started = await startCulling(renderer, device, scene, owner).catch((error) => {
      owner.occlusion?.destroy();
      throw error;
    });
  }

  return {
    get bypassed() {
      return disposed
        ? []
        : bypasses.list((object) => isWithin(object, scene) && (wrongVersion !== null || hasInstances(object)));
    },
    countDrawn: started?.countDrawn ?? countNone,
    configure(object, given) {
      if (disposed) throw new Error('configure() was called after dispose(); call cullScene() again.');
      if (!(object as Mesh)?.geometry?.isBufferGeometry)
        throw new TypeError(`object is ${describe(object)}; pass a mesh, sprite, line or set of points.`);
      checkKeys(given, ['maxDisplacement', 'minSize', 'levels', 'centers', 'radius', 'matrices']);
      if (wrongVersion) return;
      const { maxDisplacement = common.maxDisplacement, minSize = common.minSize } = given;
      const settings = checkSettings(renderer, object as Mesh, { ...given, maxDisplacement, minSize });
      const earlier = configured.get(object)?.stated;
      if (earlier?.free) {
        // A render that is under way may still need it.
        queueMicrotask(earlier.free);
        withBuffers.delete(earlier);
      }
      configured.set(object, settings);
      if (settings.stated?.free) withBuffers.add(settings.stated);
    },
    dispose() {
      if (disposed) return;
      disposed = true;
      started?.stop(() => {
        for (const stated of withBuffers) stated.free?.();
        owner.occlusion?.destroy();
      });
    },
  };
}
