// What this package knows of the renderer's insides. They change with most releases of three.js.
import {
  type BufferAttribute,
  type BufferGeometry,
  type Camera,
  DynamicDrawUsage,
  type InterleavedBuffer,
  type InterleavedBufferAttribute,
  type Material,
  type Object3D,
  REVISION,
  type WebGPURenderer,
} from 'three/webgpu';
import type { DrawRange } from '../engines/instance-packer.js';

const KNOWN_REVISION = '188';

export type Attribute = BufferAttribute | InterleavedBuffer;
export type VertexAttribute = BufferAttribute | InterleavedBufferAttribute;

export interface Binding {
  name?: string;
  /** Of a storage buffer. */
  attribute?: Attribute;
  /** Of a uniform buffer: what was last sent to the GPU, and where each member starts in it. */
  buffer?: Float32Array;
  uniforms?: { name: string; offset: number }[];
}

export interface BindGroup {
  bindings: Binding[];
}

/** The shaders that three.js built. Draws that need the same ones share this object. */
export interface Shaders {
  vertexShader: string;
  fragmentShader: string;
  nodeAttributes: {
    name: string;
    node: { attribute?: object; getObjectAttribute(object: Object3D): VertexAttribute } | null;
  }[];
}

/** One draw call, with three.js's buffers for it already up to date. */
export interface RenderObject {
  renderer: WebGPURenderer;
  object: Object3D;
  material: Material;
  geometry: BufferGeometry;
  camera: Camera;
  /** The render pass. */
  context: object;
  getDrawParameters(): DrawRange | null;
  getVertexBuffers(): Attribute[];
  getBindings(): BindGroup[];
  getIndirect(): object | null;
  getNodeBuilderState(): Shaders;
}

export interface Backend {
  isWebGPUBackend?: boolean;
  device: GPUDevice;
  get(object: object): { buffer?: GPUBuffer; group?: GPUBindGroup };
  createBindings(group: BindGroup, all: BindGroup[], cacheKey: string): void;
  draw(renderObject: RenderObject, info: unknown): void;
  finishRender(context: object): void;
}

interface Insides {
  backend: Backend;
  drawingPipeline: object;
  _attributes: { get(attribute: Attribute): { version?: number } };
  _geometries: { attributeCall: WeakMap<Attribute, number> };
  _currentRenderBundle: object | null;
  _renderScene(scene: Object3D, camera: Camera, ...rest: unknown[]): unknown;
}

export function insidesOf(renderer: WebGPURenderer): Insides {
  return renderer as unknown as Insides;
}

/** Null on the three.js that this file describes. On any other, only `deviceOf` may be called. */
export function versionObstacle(): string | null {
  if (REVISION === KNOWN_REVISION) return null;
  return `this is three.js r${REVISION}, and culling relies on the insides of r${KNOWN_REVISION}. Install three@0.${KNOWN_REVISION}, or a webgpu-broadphase that fits r${REVISION}.`;
}

export async function deviceOf(renderer: WebGPURenderer): Promise<GPUDevice> {
  if (!renderer?.isWebGPURenderer) {
    throw new TypeError(
      "renderer is not a WebGPURenderer; make one from 'three/webgpu'. A WebGL renderer cannot run compute shaders.",
    );
  }
  await renderer.init();
  const { backend } = insidesOf(renderer);
  if (backend.isWebGPUBackend) return backend.device;
  throw new Error(
    'This renderer runs on its WebGL back end, which has no compute shaders. Use a browser with WebGPU, without forceWebGL.',
  );
}

export function bufferOf(renderer: WebGPURenderer, attribute: Attribute): GPUBuffer {
  return insidesOf(renderer).backend.get(attribute).buffer as GPUBuffer;
}

/** The version of an attribute that is on the GPU, which lags behind its own while three.js sees no need to upload. */
export function uploadedVersionOf(renderer: WebGPURenderer, attribute: Attribute): number {
  return insidesOf(renderer)._attributes.get(attribute).version ?? Number.NaN;
}

/** A number that changes with each upload. A dynamic attribute is uploaded without a new version, once a pass at most. */
export function lastUploadOf(renderer: WebGPURenderer, attribute: Attribute): number {
  if (attribute.usage !== DynamicDrawUsage) return uploadedVersionOf(renderer, attribute);
  return insidesOf(renderer)._geometries.attributeCall.get(attribute) ?? Number.NaN;
}

/** The bytes from one item to the next on the GPU, where three.js pads them to whole words. */
export function strideOf(attribute: Attribute): number {
  return (
    4 *
    Math.ceil((('stride' in attribute ? attribute.stride : attribute.itemSize) * attribute.array.BYTES_PER_ELEMENT) / 4)
  );
}

export function isRecordingBundle(renderer: WebGPURenderer): boolean {
  return insidesOf(renderer)._currentRenderBundle !== null;
}

/** The attribute that feeds an input of the vertex shader. */
export function attributeNamed(draw: RenderObject, name: string): VertexAttribute | undefined {
  const input = draw.getNodeBuilderState().nodeAttributes.find((each) => each.name === name);
  if (!input) return undefined;
  return input.node?.attribute ? input.node.getObjectAttribute(draw.object) : draw.geometry.getAttribute(name);
}

/** The matrix that the GPU has for a uniform such as `render.cameraViewMatrix`, as a live view. */
export function uniformNamed(draw: RenderObject, name: string): Float32Array | undefined {
  const [struct, member] = name.split('.');
  for (const { bindings } of draw.getBindings()) {
    const binding = bindings.find((each) => each.name === struct);
    const offset = binding?.uniforms?.find((each) => each.name === member)?.offset;
    if (offset !== undefined) return binding?.buffer?.subarray(offset, offset + 16);
  }
  return undefined;
}
