import { type AppBase, type Mesh, type MeshInstance, version } from 'playcanvas';
import { describe } from '../../arguments/values.js';
import type { Adapter } from '../../engines/adapter.js';
import { hasPaths } from '../../engines/probe.js';
import { checkLevels, OBJECT_KEYS, type ObjectOptions } from '../../engines/settings.js';
import { deviceOf, gpuBufferOf, MEMBERS } from './engine.js';
import { hookInto } from './hooks.js';
import { misfitOf } from './levels.js';
import { createProbe } from './probe.js';
import { REASONS } from './reasons.js';

const TESTED = ['2.22.0', '2.24.3'];

export function createAdapter(app: AppBase): Adapter<MeshInstance, ObjectOptions<Mesh>> {
  return {
    release: `PlayCanvas ${version}`,
    isTested: TESTED.includes(version),
    testedReleases: `PlayCanvas ${TESTED.join(' to ')}`,
    hasMembers: () => hasPaths(app, MEMBERS),
    createProbe: async () => createProbe(app),
    submitsEachPass: false,
    tooFar: REASONS.tooFar,

    device: () => deviceOf(app).wgpu,
    hook: (culler, recorder) => hookInto(app, culler, recorder),
    listen(_, { onLost, onRestored, onDestroyed }) {
      const listeners = [
        app.on('destroy', onDestroyed),
        app.graphicsDevice.on('devicelost', onLost),
        app.graphicsDevice.on('devicerestored', onRestored),
      ];
      return () => {
        for (const listener of listeners) listener.off();
      };
    },
    mayGpuWrite: () => true,

    nameOf: ({ node }) => node?.name ?? '',
    parentOf: (object) => (object === app ? null : app),
    keepsParent: true,
    instancedIn() {
      const all = app.scene?.layers.layerList.flatMap((layer) => [...layer.meshInstances, ...layer.shadowCasters]);
      return [...new Set(all?.filter((object) => object.instancingData))];
    },
    isShown: (object) => object.visible && (object.instancingCount > 0 || Boolean(object.drawCommands)),
    resourcesOf: ({ mesh, instancingData }, { levels }) =>
      [mesh, instancingData, ...levels.map(({ geometry }) => geometry as Mesh)].map((each) =>
        gpuBufferOf(each?.vertexBuffer),
      ),

    objectKeys: OBJECT_KEYS,
    checkObject(object, { levels = [] }) {
      if (typeof object?.setInstancing !== 'function')
        throw new TypeError(
          `object is ${describe(object)}; pass a MeshInstance, such as entity.render.meshInstances[0].`,
        );
      return { levels: checkLevels(levels, (level) => misfitOf(object, level)) };
    },
  };
}
