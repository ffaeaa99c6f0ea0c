// Steps into the engine's draws and submits.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Culler } from '../../engines/culler.js';
import type { Recorder } from '../../engines/recording/recorder.js';
import type { DrawNote } from '../../engines/types.js';
import { wrap } from '../../engines/wrap.js';
import { createDescriber, type DrawCall } from './describer.js';
import { type Effect, type Engine, type MeshClass, meshClassOf } from './engine.js';
import { REASONS } from './reasons.js';

export function hookInto(engine: Engine, culler: Culler<Mesh>, recorder: Recorder<DrawNote>): () => void {
  const describer = createDescriber(engine);
  /** What the engine is drawing. */
  let mesh: Mesh | null = null;
  let subMesh: SubMesh | null = null;
  let effect: Effect | null = null;

  /** A draw in a bundle is out of reach, so this one is made as in compatibility mode, after those that wait in bundles. */
  function withoutBundle(draw: () => void): void {
    engine._bundleList.run(engine._getCurrentRenderPass());
    engine._bundleList.reset();
    engine._currentDrawContext.fastBundle = undefined;
    engine._compatibilityMode = true;
    try {
      draw();
    } finally {
      engine._compatibilityMode = false;
    }
  }

  const removers = [
    wrap(engine, '_draw', (inner) => (kind, fillMode, start, count, instances) => {
      // An observer of the mesh may draw something else first.
      const object = effect === engine._currentEffect ? mesh : null;
      const tracked = object?.hasThinInstances ? culler.meshOf(object) : undefined;
      const isWanted = tracked || culler.occlusion || culler.tallies.size > 0;
      recorder.drawCount = 0;
      if (engine._compatibilityMode || !isWanted || engine.snapshotRendering)
        inner.call(engine, kind, fillMode, start, count, instances);
      else withoutBundle(() => inner.call(engine, kind, fillMode, start, count, instances));
      if (!isWanted) return;
      if (tracked && engine.snapshotRendering) culler.note(tracked, REASONS.snapshot);
      if (!tracked && object?.hasInstances) culler.noteLeft(object, REASONS.ordinaryInstances);
      culler.describe(object, tracked, describer, { subMesh, fillMode } as DrawCall);
    }),

    // A compute shader runs among the engine's draws, and so after the culling.
    wrap(engine, '_computeDispatch', (inner) => (computeEffect, context, bindings, ...rest) => {
      for (const { object } of Object.values(bindings))
        if (object?.underlyingResource instanceof GPUBuffer) culler.uploads.noteGpuWrite(object.underlyingResource);
      inner.call(engine, computeEffect, context, bindings, ...rest);
    }),

    wrap(engine, 'flushFramebuffer', (inner) => (fromEndFrame) => {
      recorder.holdsBack = true;
      try {
        inner.call(engine, fromEndFrame);
      } finally {
        recorder.holdsBack = false;
      }
      describer.forgetView();
      if (fromEndFrame) culler.endFrame();
    }),
  ];

  function hookMeshes(): boolean {
    const meshClass = meshClassOf(engine);
    if (!meshClass) return false;
    const around = (inner: MeshClass['_processRendering']): typeof inner =>
      function (renderingMesh, itsSubMesh, itsEffect, ...rest) {
        const [outerMesh, outerSubMesh, outerEffect] = [mesh, subMesh, effect];
        mesh = this;
        subMesh = itsSubMesh;
        effect = itsEffect;
        try {
          return inner.call(this, renderingMesh, itsSubMesh, itsEffect, ...rest);
        } finally {
          mesh = outerMesh;
          subMesh = outerSubMesh;
          effect = outerEffect;
        }
      };
    removers.push(wrap(meshClass, '_processRendering', around));
    return true;
  }

  // An empty scene has no mesh to take the class from, so this waits until something is about to be drawn.
  if (!hookMeshes()) {
    const stopWaiting = wrap(engine, 'enableEffect', (inner) => (given) => {
      if (hookMeshes()) stopWaiting();
      inner.call(engine, given);
    });
    removers.push(stopWaiting);
  }
  // Only the encoders that a flush makes are held back.
  engine.flushFramebuffer();

  return () => {
    for (const remove of removers) remove();
  };
}
