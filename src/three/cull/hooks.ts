// Lets a listener follow a renderer's renders, and take over draw calls.
import type { BufferAttribute, Camera, Object3D, WebGPURenderer } from 'three/webgpu';
import type { CulledCall } from '../../engines/job.js';
import { wrap } from '../../engines/wrap.js';
import type { Attribute } from '../attributes.js';
import {
  type DrawCall,
  type DrawingPipeline,
  insidesOf,
  type PassState,
  type RenderContext,
  type RenderObject,
} from '../backend.js';

export interface Listener {
  /** Renders nest, as for shadows and mirrors. Each has one render pass. */
  beginRender(scene: Object3D, camera: Camera): void;
  endRender(): void;
  /** Whether to leave an object out of the render. `ask` gives three.js's own answer. */
  isCulled(object: Object3D, ask: (object: Object3D) => boolean): boolean;
  /** Returns whether it has dealt with the call. */
  draw(call: DrawCall): boolean;
  /** Gives commands to run just before a render pass. Passes that three.js runs inside it have been submitted already. */
  beforeSubmit(context: RenderContext): GPUCommandBuffer | undefined;
}

/** A draw call with some of its parts replaced, for a count of instances on the GPU. */
export interface IndirectDraw extends CulledCall {
  pipeline: GPURenderPipeline;
  index: BufferAttribute | null;
  vertexBuffers: Attribute[];
  /** The slots that read from `buffer` instead, each at its `columnOffsets`. */
  slots: number[];
}

export type Hooks = ReturnType<typeof hook>;

const hooksByRenderer = /* @__PURE__ */ new WeakMap<WebGPURenderer, Hooks>();
/** three.js sets all the state for such an object, and then has nothing to draw. */
const EMPTY_BATCH = { isBatchedMesh: true, _mergedDrawCount: 0 };
const UNCOUNTED = { update() {} };

/** The hooks stay for the renderer's life, since other code may have wrapped them in turn. */
export function hooksOf(renderer: WebGPURenderer): Hooks {
  const hooks = hooksByRenderer.get(renderer) ?? hook(renderer);
  hooksByRenderer.set(renderer, hooks);
  return hooks;
}

export const freshState = (): PassState => ({ pipeline: null, bindingGroups: [], attributes: [], index: null });

/** Goes by the depth of its class, since all others extend the standard one. Older releases have no such class to import. */
export function hasOtherPipeline(renderer: WebGPURenderer): boolean {
  return Object.getPrototypeOf(Object.getPrototypeOf(insidesOf(renderer).drawingPipeline)) !== Object.prototype;
}

/** Adds commands to three.js's next submit. One of their own would cost more JavaScript time than recording them did. */
function atFrontOfSubmit(queue: GPUQueue, commands: GPUCommandBuffer, submitting: () => void): void {
  const unwrap = wrap(queue, 'submit', (submit) => (own) => {
    unwrap();
    return submit.call(queue, [commands, ...own]);
  });
  try {
    submitting();
  } finally {
    unwrap();
  }
}

function hook(renderer: WebGPURenderer) {
  const insides = insidesOf(renderer);
  const { backend, _renderScene: renderScene } = insides;
  const { _draw: ownDraw, finishRender } = backend;
  const hookedPipelines = new WeakSet<DrawingPipeline>();
  /** The listener that the innermost render began with. */
  let listening: Listener | undefined;

  function hookPipeline(pipeline: DrawingPipeline): void {
    if (hookedPipelines.has(pipeline)) return;
    hookedPipelines.add(pipeline);
    const { isCulled } = pipeline;
    let askedFor: Camera;
    const ask = (object: Object3D) => isCulled.call(pipeline, object, askedFor);
    pipeline.isCulled = (object, camera) => {
      askedFor = camera;
      return listening ? listening.isCulled(object, ask) : ask(object);
    };
  }

  insides._renderScene = (scene, camera, ...rest) => {
    const outer = listening;
    const { listener } = hooks;
    listening = listener;
    hookPipeline(insides.drawingPipeline);
    listener?.beginRender(scene, camera);
    try {
      return renderScene.call(renderer, scene, camera, ...rest);
    } finally {
      listening = outer;
      listener?.endRender();
    }
  };
  backend._draw = (...args) => {
    const [draw, info, contextData, pipeline, bindings, vertexBuffers, range, pass, state] = args;
    if (!listening?.draw({ draw, info, contextData, pipeline, bindings, vertexBuffers, range, pass, state }))
      ownDraw.apply(backend, args);
  };
  backend.finishRender = (context) => {
    const commands = listening?.beforeSubmit(context);
    if (commands) atFrontOfSubmit(backend.device.queue, commands, () => finishRender.call(backend, context));
    else finishRender.call(backend, context);
  };

  function record({ draw, info, contextData, pipeline, bindings, vertexBuffers, range, pass, state }: DrawCall): void {
    ownDraw.call(backend, draw, info, contextData, pipeline, bindings, vertexBuffers, range, pass, state);
  }

  const hooks = {
    listener: undefined as Listener | undefined,

    /** Records a call as three.js would, but with another pipeline and pass, and without counting it. */
    drawAgain(call: DrawCall, pipeline: GPURenderPipeline, pass: GPURenderPassEncoder): void {
      record({ ...call, info: UNCOUNTED, pipeline, pass, state: freshState() });
    },

    /** Has three.js set the pass's state for a call, and then binds the packed instance data and draws. */
    drawIndirect(call: DrawCall, indirect: IndirectDraw, pass: GPURenderPassEncoder, state: PassState): void {
      const { material, context } = call.draw;
      const { pipeline, index, vertexBuffers, slots, columnOffsets, buffer, argsOffset } = indirect;
      const stateOnly = { object: EMPTY_BATCH, material, context, getIndex: () => index } as unknown as RenderObject;
      // three.js skips the slots that it believes to be set. Afterwards it must believe that they are not.
      for (const slot of slots) state.attributes[slot] = vertexBuffers[slot];
      record({ ...call, draw: stateOnly, pipeline, vertexBuffers, pass, state });
      slots.forEach((slot, k) => {
        pass.setVertexBuffer(slot, buffer, columnOffsets[k]);
        state.attributes[slot] = null;
      });
      if (index) pass.drawIndexedIndirect(buffer, argsOffset);
      else pass.drawIndirect(buffer, argsOffset);
    },
  };
  return hooks;
}
