// What can be worked out once about culling a draw call, and holds until three.js changes its shaders or buffers.
import type { InstancedMesh, Mesh } from 'three/webgpu';
import { type Attribute, isPerInstance } from '../attributes.js';
import { type DrawCall, isRecordingBundle, type RenderObject } from '../backend.js';
import { namesOfBuffers } from './levels.js';
import { type Pipeline, readsInstanceIndex, withIdsIn } from './pipelines.js';
import { type DrawPlacement, placementOf } from './placement.js';
import type { Settings } from './settings.js';

export interface DrawPlan extends DrawPlacement {
  /** The slots of the vertex buffers that hold instance data, which culling packs. */
  slots: number[];
  /** If the shader reads the instance index: the pipeline that takes it from the first of those slots. */
  withIds?: Pipeline;
  /** For levels of detail: what each vertex buffer holds. */
  names: (string | null)[];
}

export const IN_BUNDLE = 'it is in a BundleGroup, whose draws are recorded once. Move it out of the group.';

/** A plan, and what it was made from. */
interface Known {
  plan: DrawPlan | string;
  settings: Settings;
  pipeline: GPURenderPipeline;
  vertexBuffers: Attribute[];
  matrices: unknown;
}

const known = /* @__PURE__ */ new WeakMap<RenderObject, Known>();

/** A string says why the call cannot be culled, with the remedy. */
export function planOf(call: DrawCall, settings: Settings): DrawPlan | string {
  const { draw, pipeline, vertexBuffers } = call;
  if (isRecordingBundle(draw.renderer)) return IN_BUNDLE;
  if ('isArrayCamera' in draw.camera)
    return 'an ArrayCamera draws all its views with one list of instances. Render each camera in turn.';
  if (draw.geometry.indirect)
    return 'its geometry has indirect arguments of its own. Remove them with setIndirect(null).';
  const matrices = (draw.object as InstancedMesh).instanceMatrix;
  const last = known.get(draw);
  if (
    last?.settings === settings &&
    last.pipeline === pipeline &&
    last.vertexBuffers === vertexBuffers &&
    last.matrices === matrices
  )
    return last.plan;
  const plan = makePlan(call, settings);
  known.set(draw, { plan, settings, pipeline, vertexBuffers, matrices });
  return plan;
}

function obstacleIn(mesh: Mesh, { stated }: Settings): string | null {
  const { isInstancedMesh, instanceMatrix } = mesh as InstancedMesh;
  if ('isBatchedMesh' in mesh)
    return isInstancedMesh ? 'it is both a BatchedMesh and an InstancedMesh. Make it one of them.' : null;
  if (stated) return null;
  if (!isInstancedMesh)
    return 'only its shader knows where its instances are. Configure it with centers and a radius, or with matrices.';
  if (!(instanceMatrix.array instanceof Float32Array) || instanceMatrix.itemSize !== 16)
    return 'its instanceMatrix is not 16 floats an instance. Store it in a Float32Array, with an itemSize of 16.';
  return null;
}

function makePlan(call: DrawCall, settings: Settings): DrawPlan | string {
  const { draw, vertexBuffers } = call;
  const placement = obstacleIn(draw.object as Mesh, settings) ?? placementOf(draw, settings);
  if (typeof placement === 'string') return placement;
  const names = settings.levels.length > 0 ? namesOfBuffers(call, settings.levels) : [];
  if (typeof names === 'string') return names;
  const slots = [...vertexBuffers.keys()].filter((slot) => isPerInstance(vertexBuffers[slot]));
  if (!readsInstanceIndex(draw)) return { ...placement, slots, names };
  // The ids ride along with other instance data if there is any, since every slot may be taken.
  if (slots.length === 0) slots.push(vertexBuffers.length);
  const withIds = withIdsIn(call, slots[0]);
  return typeof withIds === 'string' ? withIds : { ...placement, slots, withIds, names };
}
