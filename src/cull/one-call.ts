import { type CullOptions, checkClassifyOptions, checkCullOptions } from '../arguments/cull.js';
import { checkVolumes, invalidVolume } from '../arguments/values.js';
import { checkFrustum, type Frustum } from '../frustum/frustum.js';
import { checkDevice } from '../gpu/device.js';
import { oneCall } from '../gpu/one-call.js';
import type { TuningOptions } from '../gpu/tuning.js';
import type { Volumes } from '../kinds/kinds.js';
import { createCullerFor } from './culler.js';
import type { CullerOptions } from './types.js';

/** The ascending ids of the volumes in view. None that touches the frustum is ever dropped. */
export async function cull(
  device: GPUDevice,
  volumes: Volumes,
  view: Frustum,
  options: CullOptions = {},
): Promise<Uint32Array> {
  checkDevice(device);
  checkCullOptions(options);
  return (await cullOnce(device, volumes, view, options)).visible[0];
}

/** For each volume: 0 outside, 1 intersecting, 2 inside. Exact for spheres and boxes; a k-DOP may get 1 for 0 or 2. */
export async function classify(
  device: GPUDevice,
  volumes: Volumes,
  view: Frustum,
  options: TuningOptions = {},
): Promise<Uint8Array> {
  checkDevice(device);
  checkClassifyOptions(options);
  const { classes } = await cullOnce(device, volumes, view, { classify: true, exact: true, tuning: options.tuning });
  return (classes as Uint8Array[])[0];
}

function cullOnce(device: GPUDevice, volumes: Volumes, view: Frustum, options: Partial<CullerOptions>) {
  const count = checkVolumes('volumes', volumes);
  const views = [checkFrustum('view', view)];
  const passOptions = { ...options, kind: volumes.kind, maxObjects: count, maxEncodes: 1 };
  return oneCall(
    device,
    'cull',
    (upload) => ({ volumes: upload('volumes', volumes.data), count, views }),
    async (inputs, run) =>
      run(await createCullerFor(device, passOptions, inputs), inputs, (index) => invalidVolume('volumes', index)),
  );
}
