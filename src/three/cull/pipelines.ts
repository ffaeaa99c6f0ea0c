// Variants of the render pipelines that three.js made.
import { type DrawCall, insidesOf, type RenderObject } from '../backend.js';

export interface Pipeline {
  made: GPURenderPipeline;
  descriptor: GPURenderPipelineDescriptor;
}

const INSTANCE_INDEX = '@builtin( instance_index )';

const described = /* @__PURE__ */ new WeakMap<GPURenderPipeline, Pipeline>();
const withIds = /* @__PURE__ */ new WeakMap<Pipeline, Pipeline>();
const depthOnly = /* @__PURE__ */ new WeakMap<Pipeline, GPURenderPipeline>();

/** Must be called during the draw, while the material is as it was for the pipeline. */
export function pipelineOf({ draw, pipeline: made }: DrawCall): Pipeline {
  const pipeline = described.get(made) ?? { made, descriptor: descriptorOf(draw) };
  described.set(made, pipeline);
  return pipeline;
}

/** three.js keeps no descriptors, so it is asked to make the pipeline again, on a device that only takes notes. */
function descriptorOf(draw: RenderObject): GPURenderPipelineDescriptor {
  const { backend } = insidesOf(draw.renderer);
  let descriptor: GPURenderPipelineDescriptor | undefined;
  const device = {
    createPipelineLayout: (layout: GPUPipelineLayoutDescriptor) => backend.device.createPipelineLayout(layout),
    createRenderPipeline(given: GPURenderPipelineDescriptor) {
      descriptor = { ...given, multisample: { ...given.multisample } };
    },
    pushErrorScope() {},
    popErrorScope: async () => null,
  };
  const utils = overriding(backend.pipelineUtils, { backend: overriding(backend, { device }) });
  utils.createRenderPipeline(overriding(draw, { pipeline: { ...draw.pipeline } }), null);
  return descriptor as GPURenderPipelineDescriptor;
}

function overriding<T extends object>(original: T, changes: object): T {
  return Object.assign(Object.create(original), changes);
}

/** The fragment shader can get the index only from the vertex shader. */
export function readsInstanceIndex(draw: RenderObject): boolean {
  return draw.getNodeBuilderState().vertexShader.includes(INSTANCE_INDEX);
}

/**
 * A pipeline whose shader takes its instance index from a `u32` at the end of each item of one vertex buffer, which may be
 * one past the last. A string says why there is none, with the remedy.
 */
export function withIdsIn(call: DrawCall, slot: number): Pipeline | string {
  const { draw } = call;
  const { device } = insidesOf(draw.renderer).backend;
  const original = pipelineOf(call);
  const known = withIds.get(original);
  if (known) return known;

  const buffers = [...(original.descriptor.vertex.buffers ?? [])] as GPUVertexBufferLayout[];
  const shaderLocation = buffers.flatMap(({ attributes }) => [...attributes]).length;
  // On compatibility-level devices the vertex index takes a place too.
  const { vertexShader } = draw.getNodeBuilderState();
  const inputs = shaderLocation + 1 + Number(vertexShader.includes('vertex_index'));
  if (slot >= device.limits.maxVertexBuffers || inputs > device.limits.maxVertexAttributes)
    return 'its shader reads the instance index, and has no vertex input left to take it from. Interleave or delete some attributes.';
  const { arrayStride = 0, attributes = [] } = buffers[slot] ?? {};
  buffers[slot] = {
    arrayStride: arrayStride + 4,
    stepMode: 'instance',
    attributes: [...attributes, { shaderLocation, offset: arrayStride, format: 'uint32' }],
  };
  const { label } = original.descriptor;
  const code = vertexShader.replace(INSTANCE_INDEX, `@location( ${shaderLocation} )`);
  const vertex = { ...original.descriptor.vertex, module: device.createShaderModule({ label, code }), buffers };
  const descriptor = { ...original.descriptor, vertex };
  const pipeline = { made: device.createRenderPipeline(descriptor), descriptor };
  withIds.set(original, pipeline);
  return pipeline;
}

export function depthFormatOf({ descriptor }: Pipeline): GPUTextureFormat {
  return descriptor.depthStencil?.format.replace('-stencil8', '') as GPUTextureFormat;
}

export function depthOnlyOf(device: GPUDevice, pipeline: Pipeline): GPURenderPipeline {
  const { fragment: _, depthStencil, ...rest } = pipeline.descriptor;
  const { depthCompare } = depthStencil as GPUDepthStencilState;
  const made =
    depthOnly.get(pipeline) ??
    device.createRenderPipeline({
      ...rest,
      depthStencil: { format: depthFormatOf(pipeline), depthCompare, depthWriteEnabled: true },
    });
  depthOnly.set(pipeline, made);
  return made;
}
