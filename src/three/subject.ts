// What is kept for each object that is culled, and what can be said of its instances on the CPU.
import {
  type BatchedMesh,
  type Camera,
  DynamicDrawUsage,
  type InstancedMesh,
  type Mesh,
  type Object3D,
  type WebGPURenderer,
} from 'three/webgpu';
import { type Box, unionOf } from '../engines/box.js';
import { createExtent } from '../engines/extent.js';
import type { Occlusion } from '../engines/occlusion.js';
import type { View } from '../engines/view.js';
import { isStorage, storedOf } from './backend.js';
import { type Grouper, knownInstancesOf } from './batched.js';
import { type Bounds, boundsOf, comingBounds } from './geometry-bounds.js';
import { createMemo } from './memo.js';
import { isMorphed, isSkinned } from './pose.js';
import { createPoser } from './posed-bounds.js';
import type { Settings } from './settings.js';
import { isWideLine } from './wide-lines.js';

/** What one render drew of an object: the instances that are marked, or else the first `count`. */
export interface Outcome {
  count: number;
  isMarked: boolean;
  bypassed: string | null;
}

/** One call of `cullScene` or `cullInstances`. */
export interface Owner {
  settingsOf(object: Object3D): Settings;
  /** Told of every draw; null if it was culled. */
  note(object: Object3D, frame: number, reason: string | null): void;
  occlusion?: Occlusion;
  /** For `cullInstances`, which reports on one camera. */
  reader?: {
    /** The mesh's own `frustumCulled`. */
    frustumCulled: boolean;
    isMain(camera: Camera, isShadow: boolean): boolean;
    marksFor(count: number): GPUBuffer;
    report(outcome: Outcome): void;
  };
}

export type Subject = ReturnType<typeof createSubject>;

/** Whether three.js may draw more than one copy of an object. A wide line's copies are its segments. */
export function hasInstances(object: Object3D): object is Mesh {
  const { isInstancedMesh, count, geometry } = object as InstancedMesh;
  if (isInstancedMesh || count > 1 || (object as BatchedMesh).isBatchedMesh) return true;
  return geometry !== undefined && 'isInstancedBufferGeometry' in geometry && !isWideLine(object as Mesh);
}

export function createSubject(renderer: WebGPURenderer, mesh: Mesh) {
  const isOutside = createExtent();
  const rememberUnion = createMemo<Bounds | string>();
  const { instanceMatrix: firstMatrices, count: firstCount, boundingSphere } = mesh as InstancedMesh;
  const firstPosition = mesh.geometry.attributes.position;
  const watched = firstMatrices && firstPosition ? [firstMatrices, storedOf(firstPosition)] : [];
  const firstVersions = watched.map(({ version }) => version);
  const isPlain = watched.length > 0 && !watched.some(isStorage) && !isMorphed(mesh) && !isSkinned(mesh);

  return {
    mesh,
    /** These hold for one frame. */
    frame: Number.NaN,
    owner: undefined as Owner | undefined,
    /** The last frame in which it was drawn, and in which it was drawn whole. */
    drawnIn: Number.NaN,
    bypassedIn: Number.NaN,
    /** For a BatchedMesh: why three.js is left to cull it in this frame. */
    leftBecause: null as string | null,
    grouper: undefined as Grouper | undefined,
    /** One for each of its jobs in a pass. */
    identities: [] as object[],
    pose: createPoser(renderer),

    /** Whether nothing has changed that could make three.js's bounding sphere wrong. Most meshes stay so, and it is quick. */
    fitsOwnSphere(owner: Owner): boolean {
      const { instanceMatrix, count, geometry } = mesh as InstancedMesh;
      const { maxDisplacement, stated, levels } = owner.settingsOf(mesh);
      // `cullInstances` does not rely on a sphere that was made before it was called.
      if (!isPlain || maxDisplacement || stated || levels.length > 0 || (owner.reader && boundingSphere)) return false;
      if (instanceMatrix !== firstMatrices || count !== firstCount || geometry.attributes.position !== firstPosition)
        return false;
      return watched.every(({ version, usage }, k) => version === firstVersions[k] && usage !== DynamicDrawUsage);
    },

    /** All levels of detail share one box, so that they agree on an instance's size. */
    withLevels(own: Bounds, { levels }: Settings): Bounds | string {
      if (levels.length === 0) return own;
      const all = [own, ...levels.map(({ geometry }) => comingBounds(geometry.attributes.position))];
      return rememberUnion(all, () =>
        all.every((bounds) => bounds !== undefined)
          ? boundsOf(unionOf(all.map(({ range }) => range)))
          : 'a level of detail has positions that are dynamic, on the GPU or not finite. Use plain ones.',
      );
    },

    /** Whether every instance is out of view; undefined if the CPU does not have their matrices. */
    isOutOfView(view: View, box: Box, padding: number, mayChangeSilently = false): boolean | undefined {
      if ('isBatchedMesh' in mesh) return isOutside({ ...knownInstancesOf(mesh as BatchedMesh), box, padding }, view);
      const { instanceMatrix, count } = mesh as InstancedMesh;
      if (!instanceMatrix || isStorage(instanceMatrix) || count > instanceMatrix.count) return undefined;
      const version =
        mayChangeSilently || instanceMatrix.usage === DynamicDrawUsage ? Number.NaN : instanceMatrix.version;
      return isOutside({ matrices: instanceMatrix.array, holder: instanceMatrix, version, count, box, padding }, view);
    },
  };
}
