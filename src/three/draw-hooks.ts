// Lets a watcher see an object's draw calls, and swap the buffers that they use.
import type { Camera, Material, Mesh, Object3D, Scene, WebGPURenderer } from 'three/webgpu';
import { type Attribute, type Backend, type BindGroup, insidesOf, type RenderObject } from './backend.js';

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
  /** Called after a render in which the renderer's drawing pipeline kept the object to itself. */
  onTaken(camera: Camera, overrideMaterial: Material | null): void;
}

const hooksByRenderer = /* @__PURE__ */ new WeakMap<WebGPURenderer, ReturnType<typeof hook>>();

/** Shows `watcher` a mesh's draw calls, until the function that this returns is called. */
export function watchDraws(renderer: WebGPURenderer, mesh: Mesh, watcher: DrawWatcher): () => void {
  const hooks = hooksByRenderer.get(renderer) ?? hook(renderer);
  hooksByRenderer.set(renderer, hooks);
  if (hooks.watchers.has(mesh))
    throw new Error('This mesh is already being culled; call dispose() on the earlier culling first.');
  const reference = new WeakRef(mesh);
  hooks.watchers.set(mesh, watcher);
  hooks.meshes.add(reference);
  return () => {
    hooks.watchers.delete(mesh);
    hooks.meshes.delete(reference);
  };
}

// The hooks stay for the renderer's life, since other code may have wrapped them in turn. They pass
// every draw that has no watcher straight on.
function hook(renderer: WebGPURenderer) {
  const insides = insidesOf(renderer);
  const { backend, _renderScene: renderScene } = insides;
  const { draw, finishRender } = backend;
  const watchers = new WeakMap<Object3D, DrawWatcher>();
  const meshes = new Set<WeakRef<Mesh>>();
  const substituted = createSubstituter(backend);
  const waiting = new WeakMap<object, Set<DrawWatcher>>();
  /** The watchers whose objects the innermost render has drawn. */
  let drawn: Set<DrawWatcher> | undefined;

  backend.draw = (renderObject, info) => {
    const watcher = watchers.get(renderObject.object);
    const substitution = watcher?.substitute(renderObject);
    if (watcher) {
      waiting.set(renderObject.context, (waiting.get(renderObject.context) ?? new Set()).add(watcher));
      drawn?.add(watcher);
    }
    draw.call(backend, substitution ? substituted(renderObject, substitution) : renderObject, info);
  };
  backend.finishRender = (context) => {
    for (const watcher of waiting.get(context) ?? []) watcher.beforeSubmit(context);
    waiting.delete(context);
    finishRender.call(backend, context);
  };
  insides._renderScene = (scene, camera, ...rest) => {
    const outer = drawn;
    drawn = new Set();
    try {
      const context = renderScene.call(renderer, scene, camera, ...rest);
      if (isSubclassed(insides.drawingPipeline)) reportTaken(scene, camera, drawn);
      return context;
    } finally {
      drawn = outer;
    }
  };

  function reportTaken(scene: Object3D, camera: Camera, seen: Set<DrawWatcher>): void {
    const overrideMaterial = (scene as Scene).overrideMaterial ?? null;
    const isShadow = overrideMaterial !== null && 'isShadowPassMaterial' in overrideMaterial;
    for (const reference of meshes) {
      const mesh = reference.deref();
      const watcher = mesh && watchers.get(mesh);
      if (!watcher) meshes.delete(reference);
      else if (!seen.has(watcher) && isShown(mesh, scene, camera) && (mesh.castShadow || !isShadow))
        watcher.onTaken(camera, overrideMaterial);
    }
  }
  return { watchers, meshes };
}

/** Every other pipeline extends the standard one, which older releases lack and so cannot be imported. */
function isSubclassed(pipeline: object): boolean {
  return Object.getPrototypeOf(Object.getPrototypeOf(pipeline)) !== Object.prototype;
}

/** Whether the standard pipeline would draw a mesh. */
function isShown(mesh: Mesh, scene: Object3D, camera: Camera): boolean {
  if (!mesh.layers.test(camera.layers) || ![mesh.material].flat().some((material) => material?.visible)) return false;
  for (let object: Object3D | null = mesh; object?.visible; object = object.parent) if (object === scene) return true;
  return false;
}

/** Returns a function that makes a draw call like another, but with other buffers. */
function createSubstituter(backend: Backend) {
  const standIns = new WeakMap<GPUBuffer, object>();
  const standInFor = (buffer: GPUBuffer) => {
    const standIn = standIns.get(buffer) ?? {};
    standIns.set(buffer, standIn);
    backend.get(standIn).buffer = buffer;
    return standIn as Attribute;
  };

  return (original: RenderObject, { buffers, args, argsOffset }: Substitution): RenderObject => {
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
  };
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
