import type { AppBase, MeshInstance } from 'playcanvas';
import { checkDistance, checkKeys, describe } from '../arguments/values.js';
import { type Bypass, createBypasses } from '../engines/bypasses.js';
import type { CountsDrawn } from '../engines/drawn-count.js';
import { cullNothing, startHandle } from '../engines/handle.js';
import { attach } from './attachment.js';
import { instancedMeshesOf } from './internals/engine.js';
import { frameOf } from './internals/hooks.js';
import { misfitOf } from './internals/release.js';

export interface SceneCullingOptions {
  /** The farthest that any material's chunks move a vertex: in the mesh's units, the entity's or the world's. */
  maxDisplacement?: number;
}

export interface SceneCulling extends CountsDrawn {
  /** The instanced meshes in the scene that were drawn whole when last drawn, each with the cause and the remedy. */
  readonly bypassed: Bypass<MeshInstance>[];
  /** Frees the GPU buffers, and leaves the app as it was. Destroying the app does so too. */
  dispose(): void;
}

/**
 * Makes an app draw only those hardware instances that are in view, for each camera and shadow, in all meshes that it has
 * now or gets later. The picture stays the same: what cannot be shown to be safe is drawn whole, and listed.
 */
export async function cullScene(app: AppBase, options: SceneCullingOptions = {}): Promise<SceneCulling> {
  checkApp(app);
  checkKeys(options, ['maxDisplacement']);
  const { maxDisplacement } = options;
  checkDistance('maxDisplacement', maxDisplacement);
  const misfit = misfitOf(app);
  if (misfit) {
    const adapter = cullNothing(misfit, () => shownMeshesOf(app));
    return startHandle(app, 'app', adapter);
  }

  const bypasses = createBypasses<MeshInstance>('cullScene', ({ node }) => node?.name ?? '');
  const note = (object: MeshInstance, reason: string | null) => bypasses.note(object, frameOf(app), reason);
  return startHandle(app, 'app', {
    attach: () => attach(app, { maxDisplacement, note }),
    listen({ onLost, onRestored, dispose }) {
      const listeners = [
        app.on('destroy', dispose),
        app.graphicsDevice.on('devicelost', onLost),
        app.graphicsDevice.on('devicerestored', onRestored),
      ];
      return () => {
        for (const listener of listeners) listener.off();
      };
    },
    bypassed() {
      const inScene = shownMeshesOf(app);
      return bypasses.list((object) => inScene.has(object));
    },
  });
}

function checkApp(app: AppBase): void {
  if (typeof app?.start !== 'function' || !('graphicsDevice' in app))
    throw new TypeError(`app is ${describe(app)}; pass a PlayCanvas Application or AppBase.`);
  if (!app.graphicsDevice || !app.scene)
    throw new Error('The app has no scene; call its init() first, or pass one that is not destroyed.');
  if (!app.graphicsDevice.isWebGPU) {
    throw new Error(
      "This app does not run on WebGPU, and WebGL has no compute shaders. Give it a device from createGraphicsDevice(canvas, { deviceTypes: ['webgpu'] }), and call cullScene only if app.graphicsDevice.isWebGPU.",
    );
  }
}

/** The instanced meshes that are neither hidden nor empty. */
function shownMeshesOf(app: AppBase): Set<MeshInstance> {
  const hasDraws = (object: MeshInstance) => object.instancingCount > 0 || Boolean(object.drawCommands);
  return new Set(instancedMeshesOf(app).filter((object) => object.visible && hasDraws(object)));
}
