// The culling of one scene on one device.

import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { DeviceLostError } from '../arguments/errors.js';
import type { Attachment } from '../engines/handle.js';
import { createInstanceCuller } from '../engines/instance-culler.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { createDrawCuller } from './draw-culler.js';
import { deviceOf } from './internals/engine.js';
import { hookInto } from './internals/hooks.js';
import { createMirrors } from './mirrors.js';

interface Settings extends TuningOptions {
  maxDisplacement: number | undefined;
  /** Takes each draw's outcome: why it is whole, or null. */
  note(mesh: Mesh, reason: string | null): void;
}

export async function attach(scene: Scene, { tuning, maxDisplacement, note }: Settings): Promise<Attachment> {
  const device = deviceOf(scene);
  const mirrors = await createMirrors(device);
  const culler = await createInstanceCuller(device, { tuning });
  const draws = createDrawCuller(culler, mirrors);
  let isEnding = false;
  let reading = Promise.resolve();

  const hooks = hookInto(scene, maxDisplacement, {
    newBuffer: mirrors.noteNew,
    upload: mirrors.noteUpload,
    draw(mesh, draw) {
      if (isEnding) return null;
      const outcome = typeof draw === 'string' ? draw : draws.cull(draw);
      note(mesh, typeof outcome === 'string' ? outcome : null);
      return typeof outcome === 'string' ? null : outcome;
    },
    beforeSubmit() {
      try {
        draws.submit();
      } catch (error) {
        // An engine that does not handle a loss goes on with its frames, and must not fail because of us.
        if (!(error instanceof DeviceLostError)) throw error;
        isEnding = true;
      }
    },
    afterSubmit() {
      if (isEnding) return end();
      mirrors.dropUnclaimed(hooks.buffersInUse);
      reading = mirrors.readWanted();
    },
  });

  function end(): void {
    hooks.remove();
    culler.destroy();
  }

  for (const buffer of hooks.buffersInUse()) mirrors.claim(buffer);
  // The read-back follows this submit, since the engine may hold commands that write those buffers.
  hooks.submit();
  await reading;

  function detach(): void {
    isEnding = true;
    // Draws that are already recorded need the batch, and its buffers until the engine has submitted them.
    if (draws.isIdle() || !hooks.willSubmit()) end();
  }

  return { end: detach, countDrawn: culler.countDrawn };
}
