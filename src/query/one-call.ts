import {
  checkNearest,
  checkRays,
  type Found,
  invalidPoint,
  invalidRay,
  type NearestOptions,
  type QueryOptions,
  type RayHits,
  type RayOptions,
} from '../arguments/queries.js';
import { checkDevice } from '../gpu/device.js';
import type { Upload } from '../gpu/one-call.js';
import type { Volumes } from '../kinds/kinds.js';
import { oneCallOnTree } from '../tree/one-call.js';
import { inManySubmits } from './budget.js';
import { createNearestFinderFor } from './nearest-finder.js';
import { createRayCasterFor } from './ray-caster.js';

/** For each ray of 8 floats (origin xyz, tMin, direction xyz, tMax), the first volume that it hits. */
export async function castRays(
  device: GPUDevice,
  volumes: Volumes,
  rays: Float32Array,
  options: RayOptions = {},
): Promise<RayHits> {
  checkDevice(device);
  const count = checkRays(volumes, rays, options);
  const settings = { ...settingsOf('castRays', volumes, options), maxRays: count };
  const { invalid: _, ...hits } = await oneCallOnTree(
    device,
    settings.label,
    { ...options, name: 'volumes', volumes },
    (upload) => ({ ...filtersOf(upload, options), rays: upload('rays', rays), count, any: options.any }),
    async (inputs, run) => run(await createRayCasterFor(device, settings, [inputs], inManySubmits), inputs, invalidRay),
  );
  return hits;
}

/** For each packed xyz point, the k nearest volumes, nearest first. */
export async function findNearest(
  device: GPUDevice,
  volumes: Volumes,
  points: Float32Array,
  options: NearestOptions,
): Promise<Found> {
  checkDevice(device);
  const { count, k, maxDistance } = checkNearest(volumes, points, options);
  const settings = { ...settingsOf('findNearest', volumes, options), maxPoints: count, k };
  const { ids, distances } = await oneCallOnTree(
    device,
    settings.label,
    { ...options, name: 'volumes', volumes },
    (upload) => ({ ...filtersOf(upload, options), points: upload('points', points), count, maxDistance }),
    async (inputs, run) =>
      run(await createNearestFinderFor(device, settings, [inputs], inManySubmits), inputs, invalidPoint),
  );
  return { ids, distances };
}

function settingsOf(label: string, { kind }: Volumes, { tuning, maxVisits }: QueryOptions) {
  return { kind, tuning, maxVisits, maxEncodes: 1, label };
}

function filtersOf(upload: Upload, options: QueryOptions) {
  const [masks, ignoreGroups, queryWorlds] = (['masks', 'ignoreGroups', 'queryWorlds'] as const).map(
    (name) => options[name] && upload(name, options[name]),
  );
  return { masks, ignoreGroups, queryWorlds };
}
