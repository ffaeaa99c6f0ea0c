import { type CullOptions, checkClassifyOptions, checkCullOptions } from '../arguments/cull.js';
import { checkFrustum, type Frustum } from '../frustum/frustum.js';
import type { TuningOptions } from '../gpu/tuning.js';
import type { Volumes } from '../kinds/kinds.js';
import { classifyVolume, passesPlanes, touchesFrustum } from './frustum.js';
import { solidVolumes } from './volume.js';

/** The ascending ids of the volumes in view. */
export function cull(volumes: Volumes, view: Frustum, options: CullOptions = {}): Uint32Array {
  checkCullOptions(options);
  checkFrustum('view', view);
  const keeps = options.exact ? touchesFrustum : passesPlanes;
  return Uint32Array.from(
    solidVolumes('volumes', volumes).flatMap((volume, id) => (volume && keeps(volumes.kind, volume, view) ? id : [])),
  );
}

/** For each volume: 0 outside, 1 intersecting, 2 inside. */
export function classify(volumes: Volumes, view: Frustum, options: TuningOptions = {}): Uint8Array {
  checkClassifyOptions(options);
  checkFrustum('view', view);
  return Uint8Array.from(solidVolumes('volumes', volumes), (volume) =>
    volume ? classifyVolume(volumes.kind, volume, view) : 0,
  );
}
