import type { Camera, InstancedMesh, WebGPURenderer } from 'three/webgpu';
import { checkKeys, describe } from '../../arguments/values.js';
import { createWarner } from '../../engines/bypasses.js';
import { createDrawnMarks } from '../../engines/drawn-marks.js';
import { deviceOf, versionObstacle } from '../backend.js';
import { nameOf, type Outcome, type Owner } from './owner.js';
import { checkCommonSettings } from './settings.js';
import { startCulling } from './start-culling.js';

export interface InstanceCullingOptions {
  /** The farthest that the mesh's own material moves any vertex, whether before or after the instance's matrix. */
  maxDisplacement?: number;
  /** The camera that `read()` reports on. By default it is the last to draw the mesh, shadows aside. */
  camera?: Camera;
}

export interface InstanceCulling {
  /** The ascending ids of the instances last drawn for the main camera. With a `bypassed` reason, that is every id. */
  read(): Promise<{ visible: Uint32Array; bypassed: string | null }>;
  /** Why no instance was culled for the main camera, with the remedy; null while culling works. */
  readonly bypassed: string | null;
  /** Frees the GPU buffers, and leaves the mesh as it was. */
  dispose(): void;
}

/**
 * Makes a renderer draw only those instances of a mesh that are in view, for each camera and shadow. The picture
 * stays the same: a draw is culled only if its shader shows that to be safe, and otherwise a warning says why not.
 */
export async function cullInstances(
  renderer: WebGPURenderer,
  mesh: InstancedMesh,
  options: InstanceCullingOptions = {},
): Promise<InstanceCulling> {
  const device = await deviceOf(renderer);
  if (!mesh?.isInstancedMesh)
    throw new TypeError(
      `mesh is ${describe(mesh)}, not an InstancedMesh; use cullScene() for other objects with instances.`,
    );
  checkKeys(options, ['maxDisplacement', 'camera']);
  const { maxDisplacement, camera: mainCamera } = options;
  if (mainCamera !== undefined && !mainCamera?.isCamera)
    throw new TypeError(`camera is ${describe(mainCamera)}; pass a Camera, or leave it out.`);
  const settings = checkCommonSettings({ maxDisplacement });
  const { frustumCulled } = mesh;
  const marks = createDrawnMarks(device);
  const warnOnce = createWarner('cullInstances', nameOf);
  let last: Outcome | undefined;
  let disposed = false;

  const owner: Owner = {
    settingsOf: () => settings,
    note(_object, _frame, reason) {
      if (reason) warnOnce(mesh, reason);
    },
    oneMesh: {
      frustumCulled,
      isMain: (camera, isShadow) => !disposed && (mainCamera ? camera === mainCamera : !isShadow),
      marksFor: marks.bufferFor,
      report(outcome) {
        last = outcome;
      },
    },
  };
  const wrongVersion = versionObstacle();
  if (wrongVersion) warnOnce(mesh, wrongVersion);
  const started = wrongVersion ? undefined : await startCulling(renderer, device, mesh, owner);
  // three.js would judge the whole mesh by a bounding sphere that it does not keep up to date.
  mesh.frustumCulled = false;

  return {
    async read() {
      if (disposed) throw new Error('read() was called after dispose(); call cullInstances() again.');
      const outcome = wrongVersion ? { count: mesh.count, isMarked: false, bypassed: wrongVersion } : last;
      if (!outcome)
        throw new Error('The mesh has not been drawn for the main camera yet; render a frame before read().');
      const { count, isMarked, bypassed } = outcome;
      const visible =
        isMarked && !bypassed ? await marks.read(count) : Uint32Array.from({ length: count }, (_, id) => id);
      return { visible, bypassed };
    },
    get bypassed() {
      return wrongVersion ?? last?.bypassed ?? null;
    },
    dispose() {
      if (disposed) return;
      disposed = true;
      started?.stop(marks.destroy);
      mesh.frustumCulled = frustumCulled;
    },
  };
}
