import type { Model } from '../arguments/meshes.js';
import {
  type AnswerAbout,
  checkNearest,
  checkRays,
  invalidPoint,
  invalidRay,
  type Nearest,
  type NearestOptions,
  type QueryOptions,
  type RayHits,
  type RayOptions,
} from '../arguments/queries.js';
import { checkDevice } from '../gpu/device.js';
import type { Upload } from '../gpu/one-call.js';
import type { Volumes } from '../kinds/kinds.js';
import { oneCallOnModel } from '../tree/model-call.js';
import { oneCallOnTree, type WorkOnTree } from '../tree/one-call.js';
import { inManySubmits } from './budget.js';
import { createNearestFinderFor } from './nearest-finder.js';
import { createRayCasterFor } from './ray-caster.js';

/** For each ray of 8 floats (origin xyz, tMin, direction xyz, tMax), the first volume or part that it hits. */
export async function castRays<Target extends Volumes | Model>(
  device: GPUDevice,
  volumes: Target,
  rays: Float32Array,
  options: RayOptions = {},
): Promise<AnswerAbout<Target, RayHits>> {
  checkDevice(device);
  const count = checkRays(volumes, rays, options);
  const settings = { ...settingsOf('castRays', volumes, options), maxRays: count };
  const { invalid: _, ...hits } = await oneCallOn(
    device,
    settings.label,
    volumes,
    options,
    (upload) => ({ ...filtersOf(upload, options), rays: upload('rays', rays), count, any: options.any }),
    async (inputs, run) => run(await createRayCasterFor(device, settings, [inputs], inManySubmits), inputs, invalidRay),
  );
  return hits as AnswerAbout<Target, RayHits>;
}

/** For each packed xyz point, the k nearest volumes or parts, nearest first. */
export async function findNearest<Target extends Volumes | Model>(
  device: GPUDevice,
  volumes: Target,
  points: Float32Array,
  options: NearestOptions,
): Promise<AnswerAbout<Target, Nearest>> {
  checkDevice(device);
  const { count, k, maxDistance, signed } = checkNearest(volumes, points, options);
  const settings = { ...settingsOf('findNearest', volumes, options), maxPoints: count, k };
  const { invalid: _, ...found } = await oneCallOn(
    device,
    settings.label,
    volumes,
    options,
    (upload) => ({ ...filtersOf(upload, options), points: upload('points', points), count, maxDistance, signed }),
    async (inputs, run) =>
      run(await createNearestFinderFor(device, settings, [inputs], inManySubmits), inputs, invalidPoint),
  );
  return found as AnswerAbout<Target, Nearest>;
}

function oneCallOn<I, T>(
  device: GPUDevice,
  label: string,
  volumes: Volumes | Model,
  options: QueryOptions,
  prepare: (upload: Upload) => I,
  work: WorkOnTree<I, T>,
): Promise<T> {
  return volumes.kind === 'mesh'
    ? oneCallOnModel(device, label, volumes, options, prepare, work)
    : oneCallOnTree(device, label, { ...options, name: 'volumes', volumes }, prepare, work);
}

function settingsOf(label: string, { kind }: Volumes | Model, { tuning, maxVisits }: QueryOptions) {
  return { kind, tuning, maxVisits, maxEncodes: 1, label };
}

function filtersOf(upload: Upload, options: QueryOptions) {
  const [masks, ignoreGroups, queryWorlds] = (['masks', 'ignoreGroups', 'queryWorlds'] as const).map(
    (name) => options[name] && upload(name, options[name]),
  );
  return { masks, ignoreGroups, queryWorlds };
}
