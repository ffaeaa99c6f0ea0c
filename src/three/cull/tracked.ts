// What is kept for each object that is culled, and what can be said of its instances on the CPU.
import type { BatchedMesh, Camera, InstancedMesh, Mesh, Object3D, WebGPURenderer } from 'three/webgpu';
import { unionOf } from '../../engines/box.js';
import type { Occlusion } from '../../engines/occlusion.js';
import { isWideLine } from '../overlaps/wide-lines.js';
import type { Grouper } from './batched.js';
import { type Bounds, boundsOf, comingBounds } from './geometry-bounds.js';
import { createExtents } from './instance-extent.js';
import { createMemo } from './memo.js';
import { createPoser } from './posed-bounds.js';
import type { Settings } from './settings.js';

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
  if (isInstancedMesh || count > 1) return true;
  if ((object as BatchedMesh).isBatchedMesh) return 'position' in geometry.attributes;
  return geometry !== undefined && 'isInstancedBufferGeometry' in geometry && !isWideLine(object as Mesh);
}

export function createSubject(renderer: WebGPURenderer, mesh: Mesh) {
  const rememberUnion = createMemo<Bounds | string>();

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
    extents: createExtents(renderer, mesh),
    /** Whether three.js had made its bounding sphere before it was first seen. */
    hadSphere: Boolean((mesh as InstancedMesh).boundingSphere),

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
  };
}
