// What three.js's adapter keeps of each object with instances, besides what the core does.
import type { Mesh } from 'three/webgpu';
import type { TrackedMesh } from '../../engines/mesh.js';
import type { Grouper } from './batched.js';
import type { KeptPlan } from './describer.js';
import type { PlaceSource } from './place-sources.js';
import type { Poser } from './posed-bounds.js';
import { SphereCheck } from './stale-sphere.js';

export class MeshState {
  readonly sphere: SphereCheck;
  plans: KeptPlan[] = [];
  poser: Poser | undefined;
  grouper: Grouper | undefined;
  /** For a BatchedMesh: why three.js was left to cull it in its latest draw. */
  ungroupedBecause: string | null = null;
  private source: PlaceSource | undefined;

  constructor(mesh: Mesh) {
    this.sphere = new SphereCheck(mesh);
  }

  /** Frees the last one, if this is another. */
  useSource(source: PlaceSource | undefined): void {
    // A render that is under way may still need it.
    if (this.source !== source && this.source?.free) queueMicrotask(this.source.free);
    this.source = source;
  }

  free(): void {
    this.grouper?.stop();
    this.source?.free?.();
  }
}

export function stateOf(mesh: TrackedMesh): MeshState {
  mesh.own ??= new MeshState(mesh.object as Mesh);
  return mesh.own as MeshState;
}
