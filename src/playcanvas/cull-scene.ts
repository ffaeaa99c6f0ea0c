import type { AppBase, MeshInstance } from 'playcanvas';
import { checkDistance, describe } from '../checks/values.js';
import { type Bypass, createBypasses } from '../engines/bypasses.js';
import { cullDraws } from './draw-culler.js';
import { instancedMeshesOf, misfitOf } from './insides.js';

export interface SceneCullingOptions {
  /** The farthest that any material's chunks move a vertex: in the mesh's units, the entity's or the world's. */
  maxDisplacement?: number;
}

export interface SceneCulling {
  /** The instanced meshes in the scene that were drawn whole when last drawn, each with the cause and the remedy. */
  readonly bypassed: Bypass<MeshInstance>[];
  /** Frees the GPU buffers, and leaves the app as it was. Destroying the app does so too. */
  dispose(): void;
}

const culledApps = /* @__PURE__ */ new WeakSet<AppBase>();

/**
 * Makes an app draw only those hardware instances that are in view, for each camera and shadow, in all meshes that it has
 * now or gets later. The picture stays the same: what cannot be shown to be safe is drawn whole, and listed.
 */
export async function cullScene(app: AppBase, { maxDisplacement }: SceneCullingOptions = {}): Promise<SceneCulling> {
  checkApp(app);
  checkDistance('maxDisplacement', maxDisplacement);
  const misfit = misfitOf(app);
  if (misfit) return cullNothing(app, misfit);

  const bypasses = createBypasses<MeshInstance>('cullScene', ({ node }) => node?.name ?? '');
  let stop: (() => void) | undefined;
  let isDisposed = false;

  async function start(): Promise<void> {
    stop = await cullDraws(app, maxDisplacement, bypasses.note);
    if (isDisposed) pause();
  }

  function pause(): void {
    stop?.();
    stop = undefined;
  }

  function dispose(): void {
    if (isDisposed) return;
    isDisposed = true;
    pause();
    for (const listener of listeners) listener.off();
    culledApps.delete(app);
  }

  // The engine gets itself a new device after a loss. Until our kernels are ready on that one, everything is drawn whole.
  const restart = () => start().catch((error) => console.warn(`cullScene has stopped culling: ${error.message}`));
  const listeners = [
    app.on('destroy', dispose),
    app.graphicsDevice.on('devicelost', pause),
    app.graphicsDevice.on('devicerestored', restart),
  ];
  culledApps.add(app);
  try {
    await start();
  } catch (error) {
    dispose();
    throw error;
  }

  return {
    get bypassed() {
      if (isDisposed) return [];
      const inScene = instancedMeshesOf(app);
      return bypasses.list((object) => inScene.has(object));
    },
    dispose,
  };
}

function checkApp(app: AppBase): void {
  if (!app?.graphicsDevice || !app.scene)
    throw new TypeError(`app is ${describe(app)}; pass a PlayCanvas Application or AppBase that is initialised.`);
  if (!app.graphicsDevice.isWebGPU) {
    throw new Error(
      "This app does not run on WebGPU, and WebGL has no compute shaders. Give it a device from createGraphicsDevice(canvas, { deviceTypes: ['webgpu'] }), in a browser with WebGPU.",
    );
  }
  if (culledApps.has(app)) throw new Error('This app is culled already; dispose() of the earlier cullScene() first.');
}

function cullNothing(app: AppBase, reason: string): SceneCulling {
  console.warn(`cullScene culls nothing, because ${reason}`);
  let isDisposed = false;
  return {
    get bypassed() {
      return isDisposed ? [] : [...instancedMeshesOf(app)].map((object) => ({ object, reason }));
    },
    dispose() {
      isDisposed = true;
    },
  };
}
