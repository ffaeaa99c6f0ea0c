// A renderer's culling starts with the first call of `cullScene` or `cullInstances`, and stops with the last `dispose()`.

import type { Object3D, WebGPURenderer } from 'three/webgpu';
import type { CountsDrawn } from '../../engines/drawn-count.js';
import { createInstanceCuller } from '../../engines/instance-culler.js';
import type { Owner } from './owner.js';
import { createRendererCulling, type RendererCulling } from './renderer-culling.js';

export interface StartedCulling extends CountsDrawn {
  /** Ends one owner's culling, and calls `free` once no render needs that owner's buffers. */
  stop(free: () => void): void;
}

const sharedByRenderer = /* @__PURE__ */ new WeakMap<
  WebGPURenderer,
  { ready: Promise<RendererCulling>; users: number }
>();

/** Culls for an owner: its `oneMesh`, or else everything under `root` that has no nearer owner. */
export async function startCulling(
  renderer: WebGPURenderer,
  device: GPUDevice,
  root: Object3D,
  owner: Owner,
): Promise<StartedCulling> {
  const shared = sharedByRenderer.get(renderer) ?? {
    ready: createInstanceCuller(device).then((culler) => createRendererCulling(renderer, culler)),
    users: 0,
  };
  sharedByRenderer.set(renderer, shared);
  shared.users++;
  let culling: RendererCulling | undefined;
  function leave(): void {
    if (--shared.users > 0) return;
    sharedByRenderer.delete(renderer);
    culling?.stop();
  }
  try {
    culling = await shared.ready;
    const remove = culling.add(root, owner);
    return {
      countDrawn: culling.countDrawn,
      stop(free) {
        remove(free);
        leave();
      },
    };
  } catch (error) {
    leave();
    throw error;
  }
}
