import {
  Box3,
  type BufferAttribute,
  type Camera,
  DynamicDrawUsage,
  type InstancedMesh,
  Vector3,
  type WebGPURenderer,
} from 'three/webgpu';
import { checkDistance } from '../core/check.js';
import {
  type Attribute,
  bufferOf,
  deviceOf,
  perInstanceAttributes,
  type RenderObject,
  type Substitution,
  strideOf,
  uploadedVersionOf,
  watchDraws,
} from './backend.js';
import { type Batch, createInstancePasses } from './instance-passes.js';
import { obstacleTo, READS_INSTANCE_INDEX } from './obstacles.js';
import { ARGS_BYTES, MAX_DRAW_CALLS, MAX_SOURCES, type Source } from './packer.js';
import { frustumIn } from './view.js';

export interface InstanceCullingOptions {
  /** The farthest that the material moves any vertex, whether before or after the instance's matrix. */
  maxDisplacement?: number;
  /** The camera that `read()` reports on. By default it is the last to draw the mesh, shadows aside. */
  camera?: Camera;
}

export interface InstanceCulling {
  /** The ascending ids of the instances last drawn for the main camera. */
  read(): Promise<{ visible: Uint32Array }>;
  /** Why every instance was drawn for the main camera, with the remedy; null while culling works. */
  readonly bypassed: string | null;
  /** Frees the GPU buffers, and leaves the mesh as it was. */
  dispose(): void;
}

/**
 * Makes a renderer draw only those instances of a mesh that are in view, for each camera and shadow. The
 * picture stays the same: a draw that culling could change is left whole, with a warning that says why.
 */
export async function cullInstances(
  renderer: WebGPURenderer,
  mesh: InstancedMesh,
  options: InstanceCullingOptions = {},
): Promise<InstanceCulling> {
  const device = await deviceOf(renderer);
  if (!mesh?.isInstancedMesh)
    throw new TypeError('instancedMesh is not an InstancedMesh; three.js culls other objects itself.');
  const padding = checkDistance('maxDisplacement', options.maxDisplacement);
  let passes = await createInstancePasses(device, mesh.instanceMatrix.count);
  let growing = false;
  let disposed = false;
  /** For each render pass that is being recorded, its batch and what the batch's view was made from. */
  const batches = new Map<object, { batch: Batch; viewKey: string }>();
  const warned = new Set<string>();
  const boundsOf = geometryBounds(padding);
  /** What the main camera last drew: the culler's ids, or else the first `count` instances. */
  let last: { read?: () => Promise<Uint32Array>; count: number; bypassed: string | null } | undefined;

  const sourceOf = (attribute: Attribute): Source => ({
    buffer: bufferOf(renderer, attribute),
    stride: strideOf(attribute),
    version: () => (isVolatile(attribute) ? Number.NaN : uploadedVersionOf(renderer, attribute)),
  });
  const isMain = ({ camera, material }: RenderObject) =>
    options.camera ? camera === options.camera : !Reflect.get(material, 'isShadowPassMaterial');

  /** Warns once for each reason, and returns it. */
  function warn(reason: string): string {
    if (!warned.has(reason))
      console.warn(`cullInstances draws every instance of mesh ${JSON.stringify(mesh.name)}, because ${reason}`);
    warned.add(reason);
    return reason;
  }

  // Passes are made asynchronously, so a frame or two is drawn whole.
  function grow(): string {
    if (!growing)
      createInstancePasses(device, mesh.instanceMatrix.count).then(
        (larger) => {
          (disposed ? larger : passes).destroy();
          passes = larger;
          growing = false;
          if (last) last = { count: last.count, bypassed: last.bypassed };
        },
        (error: Error) => warn(`there is no room for them: ${error.message}`),
      );
    growing = true;
    return 'its instanceMatrix has grown, and the buffers for it are not ready.';
  }

  /** Adds a draw call to its pass's batch. A string says why it cannot be culled. */
  function join(draw: RenderObject, call: Batch['calls'][0]): Substitution | string {
    const attributes = perInstanceAttributes(draw, [mesh.instanceMatrix, mesh.instanceColor]);
    const obstacle = obstacleTo(draw, mesh, options.maxDisplacement !== undefined);
    if (obstacle || !attributes) return warn(obstacle ?? READS_INSTANCE_INDEX);
    if (!attributes.includes(mesh.instanceMatrix)) return 'its shader does not use instanceMatrix.';
    if (call.instanceCount > passes.capacity) return grow();

    const { camera, geometry } = draw;
    const bounds = boundsOf(geometry.getAttribute('position') as BufferAttribute);
    const viewKey = `${[mesh.matrixWorld, camera.matrixWorldInverse, camera.projectionMatrix].map((m) => m.elements)} ${call.instanceCount} ${bounds}`;
    let open = batches.get(draw.context);
    if (!open) {
      const view = frustumIn(mesh.matrixWorld, camera, padding);
      if (!view || !bounds.every(Number.isFinite)) return 'its geometry, its matrix or the camera is degenerate.';
      open = {
        viewKey,
        batch: { view, main: false, bounds, matrices: sourceOf(mesh.instanceMatrix), sources: [], calls: [] },
      };
    }
    const { batch } = open;
    const sources = attributes.map(sourceOf);
    const added = sources.filter(({ buffer }) => !batch.sources.some((known) => known.buffer === buffer));
    const fits = batch.calls.length < MAX_DRAW_CALLS && batch.sources.length + added.length <= MAX_SOURCES;
    const bindable = added.every(({ buffer }) => buffer.size <= device.limits.maxStorageBufferBindingSize);
    if (open.viewKey !== viewKey || !fits || !bindable)
      return 'one render pass draws it in too many ways, or with too large an attribute.';

    batches.set(draw.context, open);
    batch.main ||= isMain(draw);
    batch.sources.push(...added);
    return {
      buffers: new Map(attributes.map((attribute, k) => [attribute, passes.packer.packedBufferOf(sources[k])])),
      args: passes.packer.args,
      argsOffset: ARGS_BYTES * (batch.calls.push({ ...call }) - 1),
    };
  }

  function substitute(draw: RenderObject): Substitution | null {
    const call = draw.getDrawParameters();
    const joined = call && join(draw, call);
    const bypassed = typeof joined === 'string' ? joined : null;
    if (isMain(draw) && (call || !batches.has(draw.context))) {
      last = { read: joined && !bypassed ? passes.readVisible : undefined, count: call?.instanceCount ?? 0, bypassed };
    }
    return typeof joined === 'string' ? null : joined;
  }

  function beforeSubmit(context: object): void {
    const open = batches.get(context);
    batches.delete(context);
    if (open) passes.submit(open.batch);
  }

  let unwatch: () => void;
  try {
    unwatch = watchDraws(renderer, mesh, { substitute, beforeSubmit });
  } catch (error) {
    passes.destroy();
    throw error;
  }
  // three.js would judge the whole mesh by a bounding sphere that it does not keep up to date.
  const { frustumCulled } = mesh;
  mesh.frustumCulled = false;

  return {
    async read() {
      if (disposed) throw new Error('read() was called after dispose(); call cullInstances() again.');
      if (!last) throw new Error('The mesh has not been drawn for the main camera yet; render a frame before read().');
      return { visible: await (last.read?.() ?? Uint32Array.from({ length: last.count }, (_, id) => id)) };
    },
    get bypassed() {
      return last?.bypassed ?? null;
    },
    dispose() {
      if (disposed) return;
      disposed = true;
      unwatch();
      mesh.frustumCulled = frustumCulled;
      // A render pass that is still being recorded needs the buffers until it has been submitted.
      if (batches.size === 0) passes.destroy();
      else queueMicrotask(passes.destroy);
    },
  };
}

/** three.js uploads a dynamic attribute on every frame, and a compute shader may write a storage one. */
function isVolatile(attribute: Attribute): boolean {
  return attribute.usage === DynamicDrawUsage || 'isStorageInstancedBufferAttribute' in attribute;
}

/** Returns a function that gives the box around some positions, and remembers it while they are unchanged. */
function geometryBounds(padding: number) {
  let known: { position: BufferAttribute; version: number; obb: Float32Array<ArrayBuffer> } | undefined;
  return (position: BufferAttribute) => {
    const stored = 'data' in position ? (position.data as Attribute) : position;
    const version = isVolatile(stored) ? Number.NaN : stored.version;
    if (known?.position === position && known.version === version) return known.obb;
    const box = new Box3().setFromBufferAttribute(position);
    const half = box.getSize(new Vector3()).multiplyScalar(0.5);
    const centre = box.getCenter(new Vector3());
    const [x, y, z] = half.addScalar(padding + 2 ** -22 * (half.length() + centre.length()));
    known = { position, version, obb: Float32Array.of(...centre, x, 0, 0, 0, y, 0, 0, 0, z) };
    return known.obb;
  };
}
