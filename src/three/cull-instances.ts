import type { Camera, InstancedMesh, WebGPURenderer } from 'three/webgpu';
import { checkDistance } from '../checks/values.js';
import { deviceOf, versionObstacle } from './backend.js';
import { watchDraws } from './draw-hooks.js';
import { createMeshCuller, type MeshCullerOptions, type Outcome } from './mesh-culler.js';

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

interface Running {
  lastOutcome(): Outcome | undefined;
  stop(): void;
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
    throw new TypeError('instancedMesh is not an InstancedMesh; three.js culls other objects itself.');
  const { maxDisplacement, camera: mainCamera } = options;
  checkDistance('maxDisplacement', maxDisplacement);

  const warned = new Set<string>();
  function onBypass(reason: string): void {
    if (!warned.has(reason))
      console.warn(`cullInstances does not cull mesh ${JSON.stringify(mesh.name)}, because ${reason}`);
    warned.add(reason);
  }
  const misfit = versionObstacle();
  if (misfit) onBypass(misfit);
  const running: Running = misfit
    ? { lastOutcome: () => ({ count: mesh.count, bypassed: misfit }), stop() {} }
    : await start(renderer, device, mesh, { maxDisplacement, mainCamera, onBypass });

  // three.js would judge the whole mesh by a bounding sphere that it does not keep up to date.
  const { frustumCulled } = mesh;
  mesh.frustumCulled = false;
  let disposed = false;

  return {
    async read() {
      if (disposed) throw new Error('read() was called after dispose(); call cullInstances() again.');
      const last = running.lastOutcome();
      if (!last) throw new Error('The mesh has not been drawn for the main camera yet; render a frame before read().');
      const visible = await (last.passes?.readVisible() ?? Uint32Array.from({ length: last.count }, (_, id) => id));
      return { visible, bypassed: last.bypassed };
    },
    get bypassed() {
      return running.lastOutcome()?.bypassed ?? null;
    },
    dispose() {
      if (disposed) return;
      disposed = true;
      running.stop();
      mesh.frustumCulled = frustumCulled;
    },
  };
}

async function start(
  renderer: WebGPURenderer,
  device: GPUDevice,
  mesh: InstancedMesh,
  options: MeshCullerOptions,
): Promise<Running> {
  const { watcher, lastOutcome, destroy } = await createMeshCuller(renderer, device, mesh, options);
  try {
    const unwatch = watchDraws(renderer, mesh, watcher);
    return {
      lastOutcome,
      stop() {
        unwatch();
        destroy();
      },
    };
  } catch (error) {
    destroy();
    throw error;
  }
}
