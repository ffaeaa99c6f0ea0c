import type { CullOptions } from '../frustum/frustum.js';
import { checkFrustum, type Frustum } from '../frustum/frustum.js';
import type { Volumes } from '../kinds/kinds.js';
import { classifyVolume, passesPlanes, touchesFrustum } from './frustum.js';
import { solidVolumes } from './volume.js';

/** The ascending ids of the volumes in view. */
export function cull(volumes: Volumes, view: Frustum, { exact }: CullOptions = {}): Uint32Array {
  checkFrustum('view', view);
  const keeps = exact ? touchesFrustum : passesPlanes;
  return Uint32Array.from(
    solidVolumes('volumes', volumes).flatMap((volume, id) => (volume && keeps(volumes.kind, volume, view) ? id : [])),
  );
}

/** For each volume: 0 outside, 1 intersecting, 2 inside. */
export function classify(volumes: Volumes, view: Frustum): Uint8Array {
  checkFrustum('view', view);
  return Uint8Array.from(solidVolumes('volumes', volumes), (volume) =>
    volume ? classifyVolume(volumes.kind, volume, view) : 0,
  );
}
