// Everything that this package knows about three.js's insides. Tested with three.js 0.188.
import type {
  BufferAttribute,
  BufferGeometry,
  Camera,
  InterleavedBuffer,
  Material,
  Object3D,
  WebGPURenderer,
} from 'three/webgpu';

export type Attribute = BufferAttribute | InterleavedBuffer;

export interface DrawRange {
  vertexCount: number;
  firstVertex: number;
  instanceCount: number;
}

interface BindGroup {
  bindings: { attribute?: Attribute }[];
}

/** One draw call, with three.js's buffers for it already up to date. */
export interface RenderObject {
  object: Object3D;
  material: Material;
  geometry: BufferGeometry;
  camera: Camera;
  /** The render pass. */
  context: object;
  bundle: object | null;
  getDrawParameters(): DrawRange | null;
  getVertexBuffers(): Attribute[];
  getBindings(): BindGroup[];
  getIndirect(): object | null;
  getNodeBuilderState(): { vertexShader: string; fragmentShader: string };
}

interface Backend {
  isWebGPUBackend?: boolean;
  device: GPUDevice;
  get(object: object): { buffer?: GPUBuffer; group?: GPUBindGroup };
  createBindings(group: BindGroup, all: BindGroup[], cacheKey: string): void;
  draw(renderObject: RenderObject, info: unknown): void;
  finishRender(context: object): void;
}

function backendOf(renderer: WebGPURenderer): Backend {
  return renderer.backend as unknown as Backend;
}

export async function deviceOf(renderer: WebGPURenderer): Promise<GPUDevice> {
  if (!renderer?.isWebGPURenderer) {
    throw new TypeError(
      "renderer is not a WebGPURenderer; make one from 'three/webgpu'. A WebGL renderer cannot run compute shaders.",
    );
  }
  await renderer.init();
  if (backendOf(renderer).isWebGPUBackend) return backendOf(renderer).device;
  throw new Error(
    'This renderer runs on its WebGL back end, which has no compute shaders. Use a browser with WebGPU, without forceWebGL.',
  );
}

export function bufferOf(renderer: WebGPURenderer, attribute: Attribute): GPUBuffer {
  return backendOf(renderer).get(attribute).buffer as GPUBuffer;
}

/** The version of an attribute that is on the GPU, which lags behind its own while three.js sees no need to upload. */
export function uploadedVersionOf(renderer: WebGPURenderer, attribute: Attribute): number {
  const { _attributes } = renderer as unknown as { _attributes: { get(attribute: Attribute): { version?: number } } };
  return _attributes.get(attribute).version ?? Number.NaN;
}

/** The bytes from one item to the next on the GPU, where three.js pads them to whole words. */
export function strideOf(attribute: Attribute): number {
  return (
    4 *
    Math.ceil((('stride' in attribute ? attribute.stride : attribute.itemSize) * attribute.array.BYTES_PER_ELEMENT) / 4)
  );
}

/**
 * The buffers that a draw reads per instance, or null if its shader uses the instance index for anything
 * but looking up one of `stored`, the mesh's own storage attributes.
 */
export function perInstanceAttributes(draw: RenderObject, stored: (Attribute | null)[]): Attribute[] | null {
  const state = draw.getNodeBuilderState();
  const places = lookups.get(state) ?? findLookups(state.vertexShader, state.fragmentShader);
  lookups.set(state, places);
  const lookedUp = places.map((place) => place && draw.getBindings()[place.group]?.bindings[place.binding]?.attribute);
  if (lookedUp.some((attribute) => !attribute || !stored.includes(attribute))) return null;
  const stepped = draw
    .getVertexBuffers()
    .filter((buffer) => 'isInstancedBufferAttribute' in buffer || 'isInstancedInterleavedBuffer' in buffer);
  return [...new Set([...stepped, ...(lookedUp as Attribute[])])];
}

type Place = { group: number; binding: number } | null;
const lookups = /* @__PURE__ */ new WeakMap<object, Place[]>();

/** For each use of the instance index, the storage binding that it indexes, or null if it does something else. */
function findLookups(vertexShader: string, fragmentShader: string): Place[] {
  const uses = vertexShader.matchAll(/(?:(\w+)\.value\[ )?\binstanceIndex\b(?! : u32)( \])?/g);
  return [...uses].map(([, name, closed]) => {
    const declared = new RegExp(String.raw`@binding\( (\d+) \) @group\( (\d+) \)\s+var<storage, read> ${name} `).exec(
      vertexShader,
    );
    const usedOtherwise = new RegExp(String.raw`\b${name}\.value(?!\[ instanceIndex \])`).test(
      vertexShader + fragmentShader,
    );
    return declared && closed && !usedOtherwise ? { binding: Number(declared[1]), group: Number(declared[2]) } : null;
  });
}

/** What to draw with in place of three.js's own buffers and instance count. */
export interface Substitution {
  buffers: Map<Attribute, GPUBuffer>;
  args: GPUBuffer;
  argsOffset: number;
}

export interface DrawWatcher {
  /** Called for each of the object's draw calls. Null leaves the call as it is. */
  substitute(draw: RenderObject): Substitution | null;
  /** Called just before a render pass is submitted. Passes that three.js runs inside it have been already. */
  beforeSubmit(context: object): void;
}

const watchersByRenderer = /* @__PURE__ */ new WeakMap<WebGPURenderer, ReturnType<typeof hook>>();

/** Shows `watcher` an object's draw calls, until the function that this returns is called. */
export function watchDraws(renderer: WebGPURenderer, object: Object3D, watcher: DrawWatcher): () => void {
  const hooked = watchersByRenderer.get(renderer) ?? hook(backendOf(renderer));
  watchersByRenderer.set(renderer, hooked);
  if (hooked.has(object))
    throw new Error('This mesh is already being culled; call dispose() on the earlier culling first.');
  hooked.set(object, watcher);
  return () => hooked.delete(object);
}

// The hooks stay for the renderer's life, since other code may have wrapped them in turn. They pass
// every draw that has no watcher straight on.
function hook(backend: Backend) {
  const watchers = new WeakMap<Object3D, DrawWatcher>();
  const waiting = new WeakMap<object, Set<DrawWatcher>>();
  const { draw, finishRender } = backend;
  const standIns = new WeakMap<GPUBuffer, object>();
  const standInFor = (buffer: GPUBuffer) => {
    const standIn = standIns.get(buffer) ?? {};
    standIns.set(buffer, standIn);
    backend.get(standIn).buffer = buffer;
    return standIn as Attribute;
  };

  function substituted(original: RenderObject, { buffers, args, argsOffset }: Substitution): RenderObject {
    const swap = (attribute: Attribute) =>
      buffers.has(attribute) ? standInFor(buffers.get(attribute) as GPUBuffer) : attribute;
    const groups = original.getBindings().map((group, _, all) => {
      if (!group.bindings.some(({ attribute }) => attribute && buffers.has(attribute))) return group;
      const bindings = group.bindings.map((binding) =>
        binding.attribute ? { isStorageBuffer: true, attribute: swap(binding.attribute) } : binding,
      );
      return rebound(backend, group, bindings, all);
    });
    return overriding(original, {
      getVertexBuffers: () => original.getVertexBuffers().map(swap),
      getBindings: () => groups,
      getIndirect: () => standInFor(args),
      getIndirectOffset: () => argsOffset,
    });
  }

  backend.draw = (renderObject, info) => {
    const watcher = watchers.get(renderObject.object);
    const substitution = watcher?.substitute(renderObject);
    if (watcher) waiting.set(renderObject.context, (waiting.get(renderObject.context) ?? new Set()).add(watcher));
    draw.call(backend, substitution ? substituted(renderObject, substitution) : renderObject, info);
  };
  backend.finishRender = (context) => {
    for (const watcher of waiting.get(context) ?? []) watcher.beforeSubmit(context);
    waiting.delete(context);
    finishRender.call(backend, context);
  };
  return watchers;
}

/** A bind group like `group`, with the same layout, but with other bindings. */
function rebound(backend: Backend, group: BindGroup, bindings: BindGroup['bindings'], all: BindGroup[]): BindGroup {
  const copy = overriding(group, { bindings });
  Object.assign(backend.get(copy), backend.get(group));
  backend.createBindings(copy, all, '');
  return copy;
}

function overriding<T extends object>(original: T, changes: object): T {
  return Object.assign(Object.create(original), changes);
}
