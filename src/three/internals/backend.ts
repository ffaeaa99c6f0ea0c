// The private fields and methods of three.js that this package uses.
import type {
  BufferAttribute,
  BufferGeometry,
  Camera,
  Frustum,
  Material,
  Matrix4,
  Object3D,
  Scene,
  Texture,
  WebGPURenderer,
} from 'three/webgpu';
import type { Items } from '../../engines/uploads/contents.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { type Attribute, strideOf, type VertexAttribute } from '../attributes.js';

export interface Binding {
  name?: string;
  /** Of a storage buffer. */
  attribute?: Attribute;
  /** Of a sampled texture. */
  texture?: Texture;
  /** Of a uniform buffer: what was last sent to the GPU, and where each member starts in it. */
  buffer?: Float32Array;
  uniforms?: { name: string; offset: number; nodeUniform: { node: object }; getType(): string }[];
  groupNode?: { shared: boolean };
}

interface BindGroup {
  bindings: Binding[];
}

/** What a node's updates are told of the draw. */
export interface NodeFrame {
  object: Object3D;
  material: Material;
}

/** A node that three.js calls around a draw. Each type says how often: `'object'` is for every draw. */
export interface UpdatedNode {
  type: string;
  updateType: string;
  updateBeforeType: string;
  updateAfterType: string;
  update(frame: NodeFrame): void;
  updateAfter(frame: NodeFrame): void;
  updateReference(frame: NodeFrame): unknown;
}

/** The shaders that three.js built. Draws that need the same ones share this object. */
export interface Shaders {
  vertexShader: string;
  fragmentShader: string;
  bindings: BindGroup[];
  updateNodes: UpdatedNode[];
  updateBeforeNodes: UpdatedNode[];
  updateAfterNodes: UpdatedNode[];
  nodeAttributes: {
    name: string;
    /** The method is there since r187. */
    node: { attribute?: VertexAttribute; getObjectAttribute?(object: Object3D): VertexAttribute } | null;
  }[];
}

/** A render pass. */
export interface RenderContext {
  width: number;
  height: number;
  mrt: { blendModes: Record<string, { blending: number }> } | null;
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
  /** The BundleGroup that it was recorded in. */
  bundle: object | null;
  getIndex(): BufferAttribute | null;
  getAttributes(): VertexAttribute[];
  getVertexBuffers(): Attribute[];
  getBindings(): BindGroup[];
  getNodeBuilderState(): Shaders;
}

/** One object with one material, as three.js lists and sorts it for a render. */
export interface RenderItem {
  id: number;
  object: Object3D;
  geometry: BufferGeometry;
  material: Material;
  group: RenderObject['group'];
  groupOrder: number;
  renderOrder: number;
  z: number;
  clippingContext: { id: number };
}

export interface RenderList {
  opaque: RenderItem[];
  transparent: RenderItem[];
  lightsNode: object;
  push(
    object: Object3D,
    geometry: BufferGeometry,
    material: Material,
    groupOrder: number,
    z: number,
    group: null,
    clipping: object,
  ): void;
}

interface Backend {
  isWebGPUBackend?: boolean;
  device: GPUDevice;
  /** `_itemSize` is an attribute's own, if it was padded for the GPU. */
  get(object: object): { buffer?: GPUBuffer; texture?: GPUTexture; _itemSize?: number };
  has(object: object): boolean;
  createRenderPipeline(draw: RenderObject, promises: null): void;
  /** Makes the encoder of a render pass, which `finishRender` submits. */
  beginRender(context: RenderContext): void;
  draw(draw: RenderObject, info: object): void;
  finishRender(context: RenderContext): void;
  getArrayBufferAsync(attribute: VertexAttribute, ...rest: unknown[]): Promise<unknown>;
}

export interface DrawingPipeline {
  isCulled(object: Object3D, camera: Camera): boolean;
  /** Lists an object and, by calling itself, all that is under it. */
  project(
    object: Object3D,
    camera: Camera,
    groupOrder: number,
    list: RenderList,
    clipping: RenderItem['clippingContext'],
  ): void;
  pushRenderItem: unknown;
  _frustum: Frustum;
  _projScreenMatrix: Matrix4;
}

interface Insides {
  backend: Backend;
  /** Since r187. */
  drawingPipeline?: DrawingPipeline;
  _attributes: {
    /** Counts the deletions. */
    disposeVersion: number;
    has(attribute: Attribute): boolean;
    /** The version that was last uploaded. */
    get(attribute: Attribute): { version: number };
    update(attribute: Attribute, type: number): void;
    delete(attribute: Attribute): void;
  };
  _geometries: {
    has(geometry: object): boolean;
    initGeometry(geometry: object): void;
    updateAttribute(attribute: VertexAttribute, type: number): void;
  };
  /** `updateForRender` comes after any nested render, and before the object's uniforms and textures are uploaded. */
  _nodes: {
    getForCompute(kernel: object): unknown;
    updateForRender(draw: RenderObject): void;
    getNodeFrameForRender(draw: RenderObject): NodeFrame;
  };
  /** It gets `promises` only from `compileAsync`. */
  _pipelines: { getForRender(draw: RenderObject, promises?: Promise<unknown>[] | null): unknown };
  _currentRenderBundle: object | null;
  /** It is updated once a render's list is sorted and its pass described, and before that begins. */
  _background: { update(scene: Scene, list: RenderList, context: RenderContext): void };
  _objects: { _renderObjects: Set<RenderObject>; get(...args: unknown[]): RenderObject };
  _opaqueSort: unknown;
  /** Draws an item: it runs the callbacks, picks the material, and then calls `_handleObjectFunction`. */
  _currentRenderObjectFunction(...args: unknown[]): void;
  _handleObjectFunction(...args: unknown[]): void;
  _renderScene(scene: Object3D, camera: Camera, useFrameBufferTarget?: boolean): unknown;
}

/** What sharing buffers with TSL needs, and what culling does. */
export const BRIDGE_MEMBERS = ['backend.get', '_attributes.update'];
export const CULLING_MEMBERS = [
  ...BRIDGE_MEMBERS,
  ...['has', 'createRenderPipeline', 'beginRender', 'draw', 'finishRender'].map((name) => `backend.${name}`),
  ...['has', 'initGeometry', 'updateAttribute'].map((name) => `_geometries.${name}`),
  '_background.update',
  '_nodes.getForCompute',
  '_nodes.updateForRender',
  '_pipelines.getForRender',
  '_currentRenderBundle',
  '_renderScene',
  'compileAsync',
];

export const BATCHING_MEMBERS = [
  ...['disposeVersion', 'has', 'get', 'delete'].map((name) => `_attributes.${name}`),
  'drawingPipeline.project',
  'backend.getArrayBufferAsync',
  '_nodes.getNodeFrameForRender',
  '_objects.get',
  '_objects._renderObjects',
  '_opaqueSort',
  '_currentRenderObjectFunction',
  '_handleObjectFunction',
];

/** The releases that the tests run on. */
export const TESTED = ['187', '188'];

export const AttributeType = { VERTEX: 1, INDEX: 2, STORAGE: 3 };

export function insidesOf(renderer: WebGPURenderer): Insides {
  return renderer as unknown as Insides;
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

/** An attribute's own item size, which three.js changes from 3 to 4 when it pads it for storage. */
export function itemSizeOf(renderer: WebGPURenderer, attribute: BufferAttribute): number {
  return insidesOf(renderer).backend.get(attribute)._itemSize ?? attribute.itemSize;
}

/** An attribute's items as the GPU has them. */
export function itemsOf(renderer: WebGPURenderer, uploads: Uploads, attribute: Attribute, offset = 0): Items {
  return { contents: uploads.contentsOf(bufferOf(renderer, attribute)), offset, stride: strideOf(attribute) / 4 };
}

/** The buffer or texture that three.js has made for something, if it has. */
export function resourceOf(renderer: WebGPURenderer, owner: object | null | undefined) {
  const { backend } = insidesOf(renderer);
  const made = owner && backend.has(owner) ? backend.get(owner) : {};
  return made.buffer ?? made.texture;
}

export function findBinding(draw: RenderObject, matches: (binding: Binding) => boolean): Binding | undefined {
  for (const { bindings } of draw.getBindings()) for (const binding of bindings) if (matches(binding)) return binding;
  return undefined;
}

/** The first of a draw's textures that `matches`. */
export function boundTexture(draw: RenderObject, matches: (texture: Texture) => boolean): Texture | undefined {
  return findBinding(draw, ({ texture }) => Boolean(texture && matches(texture)))?.texture;
}

/** The attribute that feeds an input of the vertex shader. */
export function attributeNamed(draw: RenderObject, name: string): VertexAttribute | undefined {
  const input = draw.getNodeBuilderState().nodeAttributes.find((each) => each.name === name);
  if (!input) return undefined;
  const { node } = input;
  return node?.attribute
    ? (node.getObjectAttribute?.(draw.object) ?? node.attribute)
    : draw.geometry.getAttribute(name);
}

/** So that draws which share a uniform get the very same view of it. */
const matrixViews = /* @__PURE__ */ new WeakMap<Float32Array, Float32Array[]>();

/** The matrix that the GPU has for a uniform such as `render.cameraViewMatrix`, as a live view. */
export function uniformNamed(draw: RenderObject, name: string): Float32Array | undefined {
  const [struct, member] = name.split('.');
  for (const { bindings } of draw.getBindings()) {
    const { buffer, uniforms } = bindings.find((each) => each.name === struct) ?? {};
    const offset = uniforms?.find((each) => each.name === member)?.offset;
    if (!buffer || offset === undefined) continue;
    const views = matrixViews.get(buffer) ?? [];
    matrixViews.set(buffer, views);
    views[offset] ??= buffer.subarray(offset, offset + 16);
    return views[offset];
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
