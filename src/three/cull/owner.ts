// How a call of `cullScene` or `cullInstances` gives its settings to the renderer's culling, and hears back from it.
import type { Camera, Object3D } from 'three/webgpu';
import type { Occlusion } from '../../engines/occlusion.js';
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
  /** Is told of every draw: why it was drawn whole, or null if it was culled. */
  note(object: Object3D, frame: number, reason: string | null): void;
  occlusion?: Occlusion;
  /** For `cullInstances`, which reports on one camera. */
  oneMesh?: {
    /** What the mesh's `frustumCulled` was before `cullInstances` turned it off. */
    frustumCulled: boolean;
    isMain(camera: Camera, isShadow: boolean): boolean;
    marksFor(count: number): GPUBuffer;
    report(outcome: Outcome): void;
  };
}

/** What a warning calls an object. */
export const nameOf = ({ name, type }: Object3D) => name || type;
