// Steps into the engine's draws and submits.
//
// The engine records all of a frame's passes and submits them together. Its forward and shadow renderers, which the prepass
// and the picker use too, set up a view, then name each mesh instance and call the device's `draw`. We step in at that last
// call, where everything that the GPU will use is settled, so no mesh instance, material or shader is ever changed.
import type { AppBase, MeshInstance } from 'playcanvas';
import type { Outcome } from '../../engines/job.js';
import { wrap } from '../../engines/wrap.js';
import { type Draw, describeDraw, type ViewState } from './describe-draw.js';
import { deviceOf, rendererOf } from './engine.js';
import { hasLateCode } from './late-code.js';

export interface Listener {
  /** A string says why the draw cannot be culled. */
  draw(object: MeshInstance, draw: Draw | string): Outcome;
  /** A frame's passes have been recorded. */
  afterFrame(): void;
  /** All uploads that the recorded draws will see have been made. */
  beforeSubmit(): void;
}

/** Counts the frames. */
export const frameOf = (app: AppBase): number => deviceOf(app).renderVersion;

/** With these as its indirect commands, the device's `draw` sets all of its state and draws nothing. */
const NO_COMMANDS = { count: 0, impl: { storage: { impl: {} } }, getPrimitiveCount: () => 0 };

/** Tells the listener of each instanced draw and each submit, and draws as it says, until the result is called. */
export function hookInto(app: AppBase, listener: Listener): () => void {
  const [device, renderer] = [deviceOf(app), rendererOf(app)];
  const view: ViewState = { viewProjection: new Float32Array(16), isXr: false, maySkip: false };
  /** The instanced mesh that the next draw is for. */
  let next: MeshInstance | null = null;
  let isInFrame = false;

  const removers = [
    wrap(app, 'renderComposition', (inner) => (composition) => {
      isInFrame = true;
      try {
        inner.call(app, composition);
      } finally {
        isInFrame = false;
      }
      listener.afterFrame();
    }),

    wrap(renderer, 'setupViewUniformBuffers', (inner) => (format, xrViews) => {
      inner.call(renderer, format, xrViews);
      view.viewProjection.set(renderer.viewProjId.value);
      view.isXr = Boolean(xrViews);
      // Draws between frames, such as the picker's, wait for their submit while the app goes on.
      view.maySkip = isInFrame && !hasLateCode(app);
    }),

    wrap(renderer, 'setMeshInstanceMatrices', (inner) => (object, withNormals) => {
      inner.call(renderer, object, withNormals);
      next = object.instancingData ? object : null;
    }),

    wrap(device, 'draw', (inner) => (primitive, indices, count, commands, ...rest) => {
      const object = next;
      next = null;
      let outcome: Outcome = null;
      if (object && device.shader.ready && !device.shader.failed) {
        const call = { object, primitive, isIndexed: Boolean(indices), hasCommands: Boolean(commands) };
        outcome = listener.draw(object, describeDraw(app, view, call));
      }
      if (!outcome) return inner.call(device, primitive, indices, count, commands, ...rest);
      if ('skip' in outcome) return device.clearVertexBuffer();

      const { format } = device.vertexBuffers[0];
      const instanceSlot = format.interleaved ? 1 : format.elements.length;
      inner.call(device, primitive, indices, count, NO_COMMANDS, ...rest);
      device.bindVertexBuffer(instanceSlot, outcome.buffer, outcome.columnOffsets[0]);
      if (indices) device.passEncoder.drawIndexedIndirect(outcome.buffer, outcome.argsOffset);
      else device.passEncoder.drawIndirect(outcome.buffer, outcome.argsOffset);
    }),

    wrap(device, 'submit', (inner) => () => {
      listener.beforeSubmit();
      inner.call(device);
    }),
  ];
  return () => {
    for (const remove of removers) remove();
  };
}
