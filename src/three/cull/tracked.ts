// What is kept from one frame to the next for each object that is culled.
import type { InstancedMesh, Mesh, WebGPURenderer } from 'three/webgpu';
import { unionOf } from '../../engines/box.js';
import type { Grouper } from './batched.js';
import { type Bounds, boundsOf, nextUploadBounds } from './geometry-bounds.js';
import { createInstanceExtent } from './instance-extent.js';
import { createMemo } from './memo.js';
import type { Owner } from './owner.js';
import { createPoser } from './posed-bounds.js';
import type { Settings } from './settings.js';

export type Tracked = ReturnType<typeof track>;

export function track(renderer: WebGPURenderer, mesh: Mesh) {
  const rememberUnion = createMemo<Bounds | string>();

  return {
    mesh,
    /** The frame for which `owner` and `ungroupedBecause` were last worked out. */
    frame: Number.NaN,
    owner: undefined as Owner | undefined,
    /** The last frame in which it was drawn, and in which it was drawn whole. */
    drawnIn: Number.NaN,
    bypassedIn: Number.NaN,
    /** For a BatchedMesh: why three.js is left to cull it in this frame. */
    ungroupedBecause: null as string | null,
    grouper: undefined as Grouper | undefined,
    /** One for each of its jobs in a pass, by which occlusion knows that job in the next frame. */
    identities: [] as object[],
    pose: createPoser(renderer),
    extent: createInstanceExtent(renderer, mesh),
    /** Whether three.js had made its bounding sphere before it was first seen. */
    hadSphere: Boolean((mesh as InstancedMesh).boundingSphere),

    /** All levels of detail share one box, so that they agree on an instance's size. */
    boundsWithLevels(own: Bounds, { levels }: Settings): Bounds | string {
      if (levels.length === 0) return own;
      const all = [own, ...levels.map(({ geometry }) => nextUploadBounds(geometry.attributes.position))];
      return rememberUnion(all, () =>
        all.every((bounds) => bounds !== undefined)
          ? boundsOf(unionOf(all.map(({ range }) => range)))
          : 'a level of detail has positions that are dynamic, on the GPU or not finite. Use plain ones.',
      );
    },
  };
}
