// Steps into the engine's draws. Its forward and shadow renderers, which the prepass and the picker use too, set up a
// camera, then name each mesh instance and call the device's `draw`.
import type { AppBase, MeshInstance } from 'playcanvas';
import type { Culler } from '../../engines/culler.js';
import type { Recorder } from '../../engines/recording/recorder.js';
import type { DrawNote } from '../../engines/types.js';
import { wrap } from '../../engines/wrap.js';
import { createDescriber, type PassState } from './describer.js';
import { deviceOf, rendererOf } from './engine.js';

export function hookInto(app: AppBase, culler: Culler<MeshInstance>, recorder: Recorder<DrawNote>): () => void {
  const [device, renderer] = [deviceOf(app), rendererOf(app)];
  const { renderPipeline } = device;
  const { shadowRenderer } = renderer;
  const describer = createDescriber(app);
  const state: PassState = { camera: null, isXr: false, view: undefined, shadowFor: undefined, pipelineArgs: [] };
  /** The mesh instance that the next draw is for. */
  let next: MeshInstance | null = null;
  // What is recorded already is not held back, and neither would be the rest of its encoder.
  if (device.commandEncoder && !Reflect.get(device, 'insideRenderPass')) device.submit();

  const removers = [
    wrap(device, 'getCommandEncoder', (inner) => () => {
      recorder.holdsBack = true;
      const encoder = inner.call(device);
      recorder.holdsBack = false;
      return encoder;
    }),

    wrap(shadowRenderer, 'renderFace', (inner) => (light, camera, ...rest) => {
      state.shadowFor = camera ?? app.scene.layers.cameras[0]?.camera ?? null;
      try {
        inner.call(shadowRenderer, light, camera, ...rest);
      } finally {
        state.shadowFor = undefined;
      }
    }),

    wrap(renderer, 'setCameraUniforms', (inner) => (camera, target) => {
      const xrViews = inner.call(renderer, camera, target);
      state.camera = camera;
      state.isXr = Boolean(xrViews);
      state.view = undefined;
      return xrViews;
    }),

    wrap(renderer, 'setMeshInstanceMatrices', (inner) => (object, withNormals) => {
      inner.call(renderer, object, withNormals);
      next = object;
    }),

    wrap(
      renderPipeline,
      'get',
      (inner) =>
        function (this: unknown, ...args) {
          state.pipelineArgs = args;
          return inner.apply(this, args);
        },
    ),

    wrap(device, 'draw', (inner) => (primitive, indices, count, commands, first, last, firstInstance) => {
      const object = next;
      next = null;
      recorder.drawCount = 0;
      inner.call(device, primitive, indices, count, commands, first, last, firstInstance);
      culler.describe(object, object?.instancingData ? culler.meshOf(object) : undefined, describer, state);
    }),

    wrap(device, 'frameEnd', (inner) => () => {
      inner.call(device);
      culler.endFrame();
    }),
  ];
  return () => {
    for (const remove of removers) remove();
  };
}
