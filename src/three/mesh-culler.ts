// Gathers each render pass's draws of one mesh into a batch, and culls for it just before the pass is submitted.
import { type Camera, DynamicDrawUsage, type InstancedMesh, type Material, type WebGPURenderer } from 'three/webgpu';
import { ARGS_BYTES, type DrawRange, MAX_DRAW_CALLS, MAX_SOURCES, type Source } from '../engines/instance-packer.js';
import { type Batch, createInstancePasses } from '../engines/instance-passes.js';
import { type Attribute, bufferOf, type RenderObject, strideOf, uploadedVersionOf } from './backend.js';
import type { DrawWatcher, Substitution } from './draw-hooks.js';
import { geometryBounds } from './geometry-bounds.js';
import { perInstanceAttributes } from './instance-data.js';
import { obstacleTo } from './obstacles.js';
import { placementOf } from './placement.js';
import { frustumOf, unbounded } from './view.js';

type Passes = Awaited<ReturnType<typeof createInstancePasses>>;

/** What the main camera last drew: the ids that `passes` found, or else the first `count` instances. */
export interface Outcome {
  passes?: Passes;
  count: number;
  bypassed: string | null;
}

export interface MeshCullerOptions {
  /** Undefined if none was stated. */
  maxDisplacement: number | undefined;
  mainCamera: Camera | undefined;
  /** Told the reason for every draw that is left whole. */
  onBypass(reason: string): void;
}

/** A render pass that is being recorded. */
interface Recording {
  batch?: Batch;
  /** All that the batch's view was made from, and for each of its draws a function that gives the same anew. */
  key?: string;
  keysNow: (() => string)[];
  outcome?: Outcome;
}

const CHANGES_IN_PASS =
  'its matrix, its geometry or the camera changes in the middle of a render pass. Change them before render().';
const TAKEN =
  "renderer.drawingPipeline draws it by its own means, as MeshletDrawingPipeline does with its own culling. Call dispose(), or use three.js's standard pipeline.";

export async function createMeshCuller(
  renderer: WebGPURenderer,
  device: GPUDevice,
  mesh: InstancedMesh,
  { maxDisplacement, mainCamera, onBypass }: MeshCullerOptions,
) {
  let passes = await createInstancePasses(device, mesh.instanceMatrix.count);
  /** Set while larger passes are being made, and for good if that fails. */
  let tooSmall: string | undefined;
  let destroyed = false;
  let last: Outcome | undefined;
  const recordings = new Map<object, Recording>();
  const padding = maxDisplacement ?? 0;
  const boundsOf = geometryBounds(renderer, padding);

  const sourceOf = (attribute: Attribute): Source => ({
    buffer: bufferOf(renderer, attribute),
    stride: strideOf(attribute),
    version: () => (isVolatile(attribute) ? Number.NaN : uploadedVersionOf(renderer, attribute)),
  });
  const isMain = (camera: Camera, material: Material | null) =>
    mainCamera ? camera === mainCamera : !(material && 'isShadowPassMaterial' in material);

  // Outgrown passes live on for as long as they hold the main camera's ids.
  function setLast(outcome: Outcome | undefined): void {
    if (last?.passes !== passes) last?.passes?.destroy();
    last = outcome;
  }

  // Passes are made asynchronously, so a frame or two is drawn whole.
  function grow(): string {
    if (tooSmall) return tooSmall;
    tooSmall = 'its instanceMatrix has grown, and the buffers for it are not ready. They will be in a frame or two.';
    createInstancePasses(device, mesh.instanceMatrix.count).then(
      (larger) => {
        if (destroyed) return larger.destroy();
        if (last?.passes !== passes) passes.destroy();
        passes = larger;
        tooSmall = undefined;
      },
      (error: Error) => {
        tooSmall = `there is no room for them: ${error.message}`;
      },
    );
    return tooSmall;
  }

  /** Adds a draw call to its pass's batch. A string says why it cannot be culled. */
  function join(recording: Recording, draw: RenderObject, call: DrawRange): Substitution | string {
    const obstacle = obstacleTo(draw, mesh);
    if (obstacle) return obstacle;
    const attributes = perInstanceAttributes(draw, mesh);
    if (typeof attributes === 'string') return attributes;
    const placementNow = placementOf(draw, mesh, maxDisplacement !== undefined);
    if (typeof placementNow === 'string') return placementNow;
    const position = draw.geometry.getAttribute('position');
    const bounds = boundsOf(position);
    if (typeof bounds === 'string') return bounds;
    if (call.instanceCount > passes.capacity) return grow();

    const keyNow = () => {
      const { projection, toView } = placementNow();
      return `${projection} ${toView} ${boundsOf(position)} ${call.instanceCount}`;
    };
    const key = keyNow();
    const matrices = sourceOf(mesh.instanceMatrix);
    const view = frustumOf(placementNow(), padding);
    if (!view) return "its matrix or the camera's is singular or not finite. Hide the mesh with visible = false.";
    const batch: Batch = recording.batch ?? { view, main: false, bounds, matrices, sources: [], calls: [] };
    if (recording.batch && (recording.key !== key || batch.matrices.buffer !== matrices.buffer)) return CHANGES_IN_PASS;

    const sources = attributes.map(sourceOf);
    const added = sources.filter(({ buffer }) => !batch.sources.some((known) => known.buffer === buffer));
    if (batch.calls.length === MAX_DRAW_CALLS || batch.sources.length + added.length > MAX_SOURCES)
      return `one render pass draws it in more than ${MAX_DRAW_CALLS} calls, or from more than ${MAX_SOURCES} instanced buffers. Merge its groups, or interleave the attributes.`;
    if (added.some(({ buffer }) => buffer.size > device.limits.maxStorageBufferBindingSize))
      return "an instanced attribute is larger than the device's maxStorageBufferBindingSize. Raise that in the renderer's requiredLimits, or split the mesh.";

    // A material that displaces outside the mesh's space needs the wider view, whichever draw came first.
    if (placementNow().outerScale > 0) batch.view = view;
    batch.main ||= isMain(draw.camera, draw.material);
    batch.sources.push(...added);
    recording.batch = batch;
    recording.key = key;
    recording.keysNow.push(keyNow);
    return {
      buffers: new Map(attributes.map((attribute, k) => [attribute, passes.packer.packedBufferOf(sources[k])])),
      args: passes.packer.args,
      argsOffset: ARGS_BYTES * (batch.calls.push(call) - 1),
    };
  }

  const watcher: DrawWatcher = {
    substitute(draw) {
      const recording = recordings.get(draw.context) ?? { keysNow: [] };
      recordings.set(draw.context, recording);
      const call = draw.getDrawParameters();
      const joined = call && join(recording, draw, { ...call });
      const bypassed = typeof joined === 'string' ? joined : null;
      if (bypassed) onBypass(bypassed);
      if (isMain(draw.camera, draw.material)) {
        // With several materials, one that is drawn whole speaks for the pass.
        recording.outcome = {
          count: Math.max(call?.instanceCount ?? 0, recording.outcome?.count ?? 0),
          bypassed: recording.outcome?.bypassed ?? bypassed,
        };
      }
      return typeof joined === 'string' ? null : joined;
    },

    beforeSubmit(context) {
      const { batch, key, keysNow, outcome } = recordings.get(context) as Recording;
      recordings.delete(context);
      // The draws will use the last values that three.js wrote, even those written after they were recorded.
      if (batch && keysNow.some((keyNow) => keyNow() !== key)) {
        batch.view = unbounded(batch.view);
        onBypass(CHANGES_IN_PASS);
        if (outcome) outcome.bypassed ??= CHANGES_IN_PASS;
      }
      if (batch) passes.submit(batch);
      if (outcome && !destroyed) setLast(batch?.main && !outcome.bypassed ? { ...outcome, passes } : outcome);
    },

    onTaken(camera, overrideMaterial) {
      onBypass(TAKEN);
      if (isMain(camera, overrideMaterial)) setLast({ count: mesh.count, bypassed: TAKEN });
    },
  };

  function destroy(): void {
    destroyed = true;
    setLast(undefined);
    // A render pass that is still being recorded needs the buffers until it has been submitted.
    if (recordings.size === 0) passes.destroy();
    else queueMicrotask(passes.destroy);
  }

  return { watcher, lastOutcome: () => last, destroy };
}

/** three.js uploads a dynamic attribute on every frame, and a compute shader may write a storage one. */
function isVolatile(attribute: Attribute): boolean {
  return attribute.usage === DynamicDrawUsage || 'isStorageInstancedBufferAttribute' in attribute;
}
