// What this package knows of the renderer's insides. They change with most releases of three.js.
import {
  type BufferAttribute,
  type BufferGeometry,
  type Camera,
  DynamicDrawUsage,
  type Material,
  type Object3D,
  REVISION,
  type Texture,
  type WebGPURenderer,
} from 'three/webgpu';
import type { Items } from '../engines/job.js';
import { type Attribute, isStorage, strideOf, type VertexAttribute } from './attributes.js';

const KNOWN_REVISION = '188';

export interface Binding {
  name?: string;
  /** Of a storage buffer. */
  attribute?: Attribute;
  /** Of a uniform buffer: what was last sent to the GPU, and where each member starts in it. */
  buffer?: Float32Array;
  uniforms?: { name: string; offset: number }[];
}

interface BindGroup {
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

/** A render pass. */
export interface RenderContext {
  width: number;
  height: number;
  /** Whether `viewportValue` is in force. */
  viewport: boolean;
  viewportValue: { x: number; y: number; width: number; height: number; minDepth: number; maxDepth: number };
}

/** One object with one material in one pass. When it is drawn, three.js's buffers for it are up to date. */
export interface RenderObject {
  renderer: WebGPURenderer;
  object: Object3D;
  material: Material;
  geometry: BufferGeometry;
  group: BufferGeometry['groups'][0] | null;
  camera: Camera;
  context: RenderContext;
  pipeline: object;
  getIndex(): BufferAttribute | null;
  getBindings(): BindGroup[];
  getNodeBuilderState(): Shaders;
}

interface DrawRange {
  vertexCount: number;
  firstVertex: number;
  instanceCount: number;
}

/** What three.js believes to be set on a render pass, and so does not set again. */
export interface PassState {
  pipeline: GPURenderPipeline | null;
  bindingGroups: unknown[];
  attributes: (Attribute | null)[];
  index: unknown;
}

/** The arguments of the back end's `_draw`, by name. */
export interface DrawCall {
  draw: RenderObject;
  /** The renderer's statistics. */
  info: object;
  contextData: object;
  pipeline: GPURenderPipeline;
  bindings: BindGroup[];
  vertexBuffers: Attribute[];
  range: DrawRange;
  pass: GPURenderPassEncoder;
  state: PassState;
}

interface Backend {
  isWebGPUBackend?: boolean;
  device: GPUDevice;
  pipelineUtils: { createRenderPipeline(draw: RenderObject, promises: null): void };
  /** `_itemSize` is an attribute's own, if it was padded for the GPU. */
  get(object: object): { buffer?: GPUBuffer; _itemSize?: number };
  _draw(
    draw: RenderObject,
    info: object,
    contextData: object,
    pipeline: GPURenderPipeline,
    bindings: BindGroup[],
    vertexBuffers: Attribute[],
    range: DrawRange,
    pass: GPURenderPassEncoder,
    state: PassState,
    cameraSlot?: number,
  ): void;
  finishRender(context: RenderContext): void;
}

export interface DrawingPipeline {
  isCulled(object: Object3D, camera: Camera): boolean;
}

interface Insides {
  backend: Backend;
  drawingPipeline: DrawingPipeline;
  _attributes: { get(attribute: Attribute): { version?: number }; update(attribute: Attribute, type: number): void };
  _textures: { get(texture: Texture): { version?: number } };
  _geometries: {
    attributeCall: WeakMap<Attribute, number>;
    has(geometry: BufferGeometry): boolean;
    initGeometry(geometry: BufferGeometry): void;
    updateAttribute(attribute: VertexAttribute, type: number): void;
  };
  _nodes: { getForCompute(kernel: object): unknown };
  _currentRenderBundle: object | null;
  _renderScene(scene: Object3D, camera: Camera, ...rest: unknown[]): unknown;
}

export const AttributeType = { VERTEX: 1, INDEX: 2, STORAGE: 3 };

export function insidesOf(renderer: WebGPURenderer): Insides {
  return renderer as unknown as Insides;
}

/** Why this release of three.js does not fit, or null if it does. On one that does not, only `deviceOf` may be called. */
export function versionObstacle(): string | null {
  if (REVISION === KNOWN_REVISION) return null;
  return `this is three.js r${REVISION}, and culling relies on the insides of r${KNOWN_REVISION}. Install three@0.${KNOWN_REVISION}, or a webgpu-broadphase that fits r${REVISION}.`;
}

/** The renderer's device, once the renderer is ready. Passes made on it can share buffers with three.js. */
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
    'This renderer runs on its WebGL back end, which has no compute shaders. three.js falls back to that without WebGPU, so await renderer.init(), and go on only if renderer.backend.isWebGPUBackend.',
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

/** An attribute's own item size, which three.js changes from 3 to 4 when it pads it for storage. */
export function itemSizeOf(renderer: WebGPURenderer, attribute: BufferAttribute): number {
  return insidesOf(renderer).backend.get(attribute)._itemSize ?? attribute.itemSize;
}

const itemsByAttribute = /* @__PURE__ */ new WeakMap<Attribute, Items>();

/** An attribute's items as the GPU has them. */
export function itemsOf(renderer: WebGPURenderer, attribute: Attribute): Items {
  const contents = bufferOf(renderer, attribute);
  const known = itemsByAttribute.get(attribute);
  if (known?.contents === contents) return known;
  const uploaded = insidesOf(renderer)._attributes.get(attribute);
  const isWritable = isStorage(attribute);
  // three.js uploads a dynamic attribute in every pass, and a compute shader may write a storage one.
  const version = () =>
    isWritable || attribute.usage === DynamicDrawUsage ? Number.NaN : (uploaded.version as number);
  const items = { contents, offset: 0, stride: strideOf(attribute), version };
  itemsByAttribute.set(attribute, items);
  return items;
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

/** The binding of a buffer that the vertex shader declares. */
export function bindingNamed(draw: RenderObject, name: string): Binding | undefined {
  const declaration = new RegExp(
    String.raw`@binding\( (\d+) \) @group\( (\d+) \)\s+var<(?:uniform|storage, read)> ${name} `,
  );
  const [, binding, group] = declaration.exec(draw.getNodeBuilderState().vertexShader) ?? [];
  return draw.getBindings()[Number(group)]?.bindings[Number(binding)];
}
