// Lets a listener follow a renderer's renders, and take over draw calls.
import type { BufferAttribute, Camera, Object3D, WebGPURenderer } from 'three/webgpu';
import {
  type Attribute,
  type DrawArguments,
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
  /** Whether to leave an object out of the render. `ask` gives three.js's own verdict. */
  isCulled(object: Object3D, ask: (object: Object3D) => boolean): boolean;
  /** Returns whether it has dealt with the call. */
  draw(call: DrawArguments): boolean;
  /** Gives commands to run just before a render pass. Passes that three.js runs inside it have been submitted already. */
  beforeSubmit(context: RenderContext): GPUCommandBuffer | undefined;
}

/** A draw call with some of its parts replaced, for a count of instances on the GPU. */
export interface IndirectDraw {
  pipeline: GPURenderPipeline;
  index: BufferAttribute | null;
  vertexBuffers: Attribute[];
  /** The slots that read from `buffer` instead, and where. */
  slots: number[];
  columnOffsets: number[];
  buffer: GPUBuffer;
  argsOffset: number;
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

/** Every other pipeline extends the standard one, which older releases lack and so cannot be imported. */
export function hasOtherPipeline(renderer: WebGPURenderer): boolean {
  return Object.getPrototypeOf(Object.getPrototypeOf(insidesOf(renderer).drawingPipeline)) !== Object.prototype;
}

/** A submit of their own would cost more JavaScript time than recording the commands did. */
function atFrontOfSubmit(queue: GPUQueue, commands: GPUCommandBuffer, submitting: () => void): void {
  const wrapped = Object.getOwnPropertyDescriptor(queue, 'submit');
  const restore = () =>
    wrapped ? Object.defineProperty(queue, 'submit', wrapped) : Reflect.deleteProperty(queue, 'submit');
  queue.submit = (own) => {
    restore();
    return queue.submit([commands, ...own]);
  };
  try {
    submitting();
  } finally {
    restore();
  }
}

function hook(renderer: WebGPURenderer) {
  const insides = insidesOf(renderer);
  const { backend, _renderScene: renderScene } = insides;
  const { _draw: draw, finishRender } = backend;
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
  backend._draw = (...call) => {
    if (!listening?.draw(call)) draw.apply(backend, call);
  };
  backend.finishRender = (context) => {
    const commands = listening?.beforeSubmit(context);
    if (commands) atFrontOfSubmit(backend.device.queue, commands, () => finishRender.call(backend, context));
    else finishRender.call(backend, context);
  };

  const hooks = {
    listener: undefined as Listener | undefined,

    /** Records a call as three.js would, but with another pipeline and pass, and without counting it. */
    drawAgain(call: DrawArguments, pipeline: GPURenderPipeline, pass: GPURenderPassEncoder): void {
      const [original, , contextData, , bindings, vertexBuffers, range] = call;
      draw.call(
        backend,
        original,
        UNCOUNTED,
        contextData,
        pipeline,
        bindings,
        vertexBuffers,
        range,
        pass,
        freshState(),
      );
    },

    drawIndirect(call: DrawArguments, indirect: IndirectDraw, pass: GPURenderPassEncoder, state: PassState): void {
      const [{ material, context }, info, contextData, , bindings, , range] = call;
      const { pipeline, index, vertexBuffers, slots, columnOffsets, buffer, argsOffset } = indirect;
      const stateOnly = { object: EMPTY_BATCH, material, context, getIndex: () => index } as unknown as RenderObject;
      for (const slot of slots) state.attributes[slot] = vertexBuffers[slot];
      draw.call(backend, stateOnly, info, contextData, pipeline, bindings, vertexBuffers, range, pass, state);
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
