import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { describe } from '../../arguments/values.js';
import type { Adapter } from '../../engines/adapter.js';
import { hasPaths } from '../../engines/probe.js';
import { checkLevels, OBJECT_KEYS, type ObjectOptions } from '../../engines/settings.js';
import { engineOf, MEMBERS } from './engine.js';
import { hookInto } from './hooks.js';
import { geometryOf, type LevelSource, misfitOf } from './levels.js';
import { REASONS } from './reasons.js';

const TESTED = ['9.31.0', '9.37.1'];

export function createAdapter(given: AbstractEngine): Adapter<Mesh, ObjectOptions<LevelSource>> {
  const engine = engineOf(given);
  const { Version } = given.constructor as unknown as { Version: string };

  return {
    release: `Babylon.js ${Version}`,
    isTested: TESTED.includes(Version),
    testedReleases: `Babylon.js ${TESTED.join(' to ')}`,
    // Babylon Native hands its draws to a recorder of its own.
    hasMembers: () => hasPaths(engine, MEMBERS) && !Reflect.get(engine, '_renderPassCommandRecorderProvider'),
    createProbe: async () => (await import('./probe.js')).createProbe(given),
    submitsEachPass: false,
    tooFar: REASONS.tooFar,

    device: () => engine._device,
    hook: (culler, recorder) => hookInto(engine, culler, recorder),
    listen(scene, { onLost, onRestored, onDestroyed }) {
      const observers = [
        given.onContextLostObservable.add(onLost),
        given.onContextRestoredObservable.add(onRestored),
        (scene as Scene).onDisposeObservable.add(onDestroyed),
      ];
      return () => {
        for (const observer of observers) observer.remove(true);
      };
    },
    // All of the engine's vertex buffers have storage usage. Those that it did not make lack its label.
    mayGpuWrite: (buffer) =>
      !buffer.label.includes('DataBufferUniqueId') ||
      engine._storageBuffers.some((storage) => storage.getBuffer().underlyingResource === buffer),

    nameOf: ({ name }) => name,
    parentOf: (object) => (object as Partial<Mesh>).getScene?.() ?? null,
    keepsParent: true,
    // `hasThinInstances` is false at a count of zero, which may rise again. Ordinary instances also have a `world0`.
    instancedIn: (scene) =>
      ((scene as Scene).meshes as Mesh[]).filter(
        (mesh) =>
          mesh.hasThinInstances ||
          (mesh.geometry?.getVertexBuffer('world0') && !mesh.hasInstances && !mesh.isAnInstance),
      ),
    isShown: (mesh) => mesh.hasThinInstances && mesh.isVisible && mesh.isEnabled(),
    resourcesOf: (mesh, { levels }) =>
      [mesh, ...levels.map(({ geometry }) => geometry as LevelSource)]
        .flatMap((source) => Object.entries(geometryOf(source)?.getVertexBuffers() ?? {}))
        .filter(([name, attribute]) => name === 'position' || attribute?.getIsInstanced())
        .map(([, attribute]) => attribute.effectiveBuffer?.underlyingResource),
    obstacleOf: () => (engine.snapshotRendering ? REASONS.snapshot : null),

    objectKeys: OBJECT_KEYS,
    checkObject(mesh, { levels = [] }) {
      if (typeof mesh?.getTotalIndices !== 'function' || !('geometry' in mesh))
        throw new TypeError(`object is ${describe(mesh)}; pass a Babylon.js Mesh.`);
      return { levels: checkLevels(levels, (level) => misfitOf(mesh, level)) };
    },
  };
}
