// The culling of one app on one device.

import type { AppBase, MeshInstance } from 'playcanvas';
import type { Attachment } from '../engines/handle.js';
import { createInstanceCuller } from '../engines/instance-culler.js';
import { createDrawCuller } from './draw-culler.js';
import { destroyAfterSubmit, gpuDeviceOf } from './internals/engine.js';
import { hookInto } from './internals/hooks.js';
import { watchUploads } from './internals/uploads.js';
import { createMirrors } from './mirrors.js';

interface Settings {
  maxDisplacement: number | undefined;
  /** Takes each draw's outcome: why it is whole, or null. */
  note(object: MeshInstance, reason: string | null): void;
}

export async function attach(app: AppBase, { maxDisplacement, note }: Settings): Promise<Attachment> {
  const culler = await createInstanceCuller(gpuDeviceOf(app));
  const mirrors = createMirrors(app);
  const draws = createDrawCuller(culler, mirrors, maxDisplacement);
  const stopWatching = watchUploads(app, (buffer, upload) => {
    mirrors.noteUpload(buffer, upload);
    draws.noteUpload(buffer);
  });
  try {
    mirrors.claimExisting();
    await mirrors.readWanted();
  } catch (error) {
    stopWatching();
    culler.destroy();
    throw error;
  }

  const removeHooks = hookInto(app, {
    draw(object, draw) {
      const outcome = typeof draw === 'string' ? draw : draws.cull(draw);
      note(object, typeof outcome === 'string' ? outcome : null);
      return typeof outcome === 'string' ? null : outcome;
    },
    afterFrame() {
      mirrors.dropUnclaimed();
      // A lost device is the engine's to report. Without copies, its meshes are drawn whole.
      mirrors.readWanted().catch(() => {});
    },
    beforeSubmit: draws.submit,
  });

  function detach(): void {
    removeHooks();
    stopWatching();
    if (draws.isIdle() || app.graphicsDevice.isContextLost()) {
      culler.destroy();
      return;
    }
    // Draws that are already recorded need the batch, and its buffers until the engine has submitted them.
    draws.submit();
    destroyAfterSubmit(app, culler);
  }

  return { end: detach, countDrawn: culler.countDrawn };
}
