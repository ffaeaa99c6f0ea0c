// Steps into the engine's uploads, draws and submits. This file knows the order in which the engine records a draw.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { CulledCall, Outcome } from '../../engines/job.js';
import { wrap } from '../../engines/wrap.js';
import { createBundleWatch } from './bundles.js';
import { type Draw, describeDraw } from './describe-draw.js';
import { type Binding, type Effect, engineOf, type MeshClass, meshClassOf, type VertexBuffer } from './engine.js';
import { createInputReader, indexOfStream, type Stream, streamOf } from './inputs.js';

export interface Listener {
  /** A vertex buffer was made, and its first upload follows. */
  newBuffer(buffer: GPUBuffer): void;
  upload(buffer: GPUBuffer, offset: number, source: ArrayBufferLike, start: number, length: number): void;
  /** A string says why the draw cannot be culled. */
  draw(mesh: Mesh, draw: Draw | string): Outcome;
  beforeSubmit(): void;
  afterSubmit(): void;
}

/** Tells the listener of each upload, submit and draw of the scene's thin instances, and draws as it says. */
export function hookInto(scene: Scene, maxDisplacement: number | undefined, listener: Listener) {
  const engine = engineOf(scene);
  const { _device: device, _cacheRenderPipeline: bound } = engine;
  const { noteDispatch, inputsOf, buffersOf } = createInputReader(engine);
  const bundles = createBundleWatch(engine);
  let isMakingBuffer = false;
  /** The mesh whose thin instances the engine is drawing. */
  let current: { mesh: Mesh; effect: Effect } | null = null;
  /** Set while the engine records a culled draw. */
  let redirect: { streams: Stream[]; culled: CulledCall } | null = null;

  function drawCulled(streams: Stream[], culled: CulledCall, record: () => void): void {
    const context = engine._currentDrawContext;
    bundles.prepare(context, culled);
    // The engine's own setter would have it look up the bind groups again, and drop the bundle.
    context._externalIndirectDrawBuffer = { underlyingResource: culled.buffer };
    context._externalIndirectDrawByteOffset = culled.argsOffset;
    redirect = { streams, culled };
    try {
      record();
    } finally {
      redirect = null;
      context._externalIndirectDrawBuffer = null;
      context._externalIndirectDrawByteOffset = 0;
    }
  }

  function drawWhole(record: () => void): void {
    bundles.prepare(engine._currentDrawContext, null);
    record();
  }

  const removers = [
    wrap(engine, 'createVertexBuffer', (inner) => (...args) => {
      isMakingBuffer = true;
      try {
        return inner.apply(engine, args);
      } finally {
        isMakingBuffer = false;
      }
    }),

    wrap(engine._bufferManager, 'setRawData', (inner) => (buffer, offset, source, start, length) => {
      inner.call(engine._bufferManager, buffer, offset, source, start, length);
      if (isMakingBuffer) listener.newBuffer(buffer);
      listener.upload(buffer, offset, source.buffer, source.byteOffset + start, length);
    }),

    wrap(engine, '_computeDispatch', (inner) => (effect, context, bindings, ...rest) => {
      noteDispatch(bindings);
      inner.call(engine, effect, context, bindings, ...rest);
    }),

    wrap(engine, '_draw', (inner) => (kind, fillMode, firstVertex, vertexCount, instances) => {
      const record = () => inner.call(engine, kind, fillMode, firstVertex, vertexCount, instances);
      // An observer of the mesh may draw something else first.
      if (!current || current.effect !== engine._currentEffect) return drawWhole(record);
      const call = { mesh: current.mesh, count: Math.floor(instances) || 1, vertexCount, firstVertex };
      const draw = describeDraw(engine, call, maxDisplacement, inputsOf);
      const outcome = listener.draw(call.mesh, draw);
      if (!outcome || typeof draw === 'string') return drawWhole(record);
      if (!('skip' in outcome)) drawCulled(draw.inputs.streams, outcome, record);
    }),

    // The slots are swapped once their layout is settled, so that the draw keeps its pipeline.
    wrap(bound, '_setVertexState', (inner) => (effect) => {
      inner.call(bound, effect);
      if (redirect) swapSlots(bound.vertexBuffers, redirect.streams, redirect.culled);
    }),

    wrap(engine, 'flushFramebuffer', (inner) => (...args) => {
      listener.beforeSubmit();
      inner.apply(engine, args);
      bundles.forgetBefore(engine.frameId - 1);
      listener.afterSubmit();
    }),
  ];

  // An empty scene has no mesh to take the class from, so this is tried again in each frame.
  let meshClass: MeshClass | null = null;
  function hookMeshes(): void {
    if (meshClass) return;
    for (const mesh of scene.meshes) meshClass ??= meshClassOf(mesh);
    if (!meshClass) return;
    const around = (inner: MeshClass['_renderWithThinInstances']): typeof inner =>
      function (subMesh, fillMode, effect, itsEngine) {
        const outer = current;
        current = this.getScene() === scene ? { mesh: this, effect } : null;
        try {
          inner.call(this, subMesh, fillMode, effect, itsEngine);
        } finally {
          current = outer;
        }
      };
    removers.push(wrap(meshClass as MeshClass, '_renderWithThinInstances', around));
  }
  hookMeshes();
  const observer = scene.onBeforeRenderTargetsRenderObservable.add(hookMeshes);

  return {
    buffersInUse: () => buffersOf(scene),
    willSubmit: () => !engine.isDisposed && !engine._contextWasLost && engine._device === device,
    submit: () => engine.flushFramebuffer(),
    remove(): void {
      for (const remove of removers.splice(0)) remove();
      observer.remove(true);
      bundles.forgetBefore(Infinity);
    },
  };
}

/** Points each per-instance slot at its culled column. */
function swapSlots(slots: Binding[], streams: Stream[], { buffer, columnOffsets }: CulledCall): void {
  for (let slot = 0; slot < slots.length; slot++) {
    const attribute = slots[slot] as VertexBuffer;
    if (!attribute.getIsInstanced() || !attribute.effectiveBuffer) continue;
    const byteOffset = columnOffsets[indexOfStream(streams, streamOf(attribute, attribute.effectiveBuffer))];
    slots[slot] = { effectiveBuffer: { underlyingResource: buffer }, byteOffset, _validOffsetRange: false };
  }
}
