import { Layers, type Object3D, type WebGPURenderer } from 'three/webgpu';
import { checkOptions } from '../../arguments/keys.js';
import { describe } from '../../arguments/values.js';
import { checkNotLost } from '../../gpu/failures.js';
import type { TuningOptions } from '../../gpu/tuning.js';
import { deviceOf } from '../internals/backend.js';
import { describeClosest, describeHit, itemOf } from './answers.js';
import { checkNearestOptions, checkRayOptions, checkSelectOptions, packPoints, packRays } from './arguments.js';
import { createGrowing } from './growing.js';
import { createSceneModel } from './model.js';
import { castPastNearMisses } from './near-misses.js';
import { castAtOthers } from './others.js';
import type { SceneParts } from './parts.js';
import { regionOf } from './region.js';
import { createSearches } from './searches.js';
import { createSelector } from './selector.js';
import { followScene, type Snapshot } from './snapshot.js';
import type { SceneQueries } from './types.js';

/**
 * Builds a tree for each geometry under `scene`, for rays, closest points and selection. Each call then looks the scene
 * over, and builds only what has changed.
 */
export async function queryScene(
  renderer: WebGPURenderer | GPUDevice,
  scene: Object3D,
  options: TuningOptions = {},
): Promise<SceneQueries> {
  checkOptions('queryScene()', options, { tuning: 'string' }, { layers: 'pass it to each query.' });
  if (!scene?.isObject3D) throw new TypeError(`scene is ${describe(scene)}; pass a scene, a group or a mesh.`);
  const device = renderer && 'queue' in renderer ? renderer : await deviceOf(renderer);
  const settings = { tuning: options.tuning, label: 'queryScene', maxEncodes: 1 };
  const model = await createSceneModel(device, settings);
  const searches = createSearches(device, model, settings);
  const selectors = createGrowing((capacity) => createSelector(device, capacity, settings));
  let follower: ReturnType<typeof followScene> | null = followScene(scene);
  let lastCall: Promise<unknown> = Promise.resolve();
  let callsUnderWay = 0;

  function look(layers: Layers, forRays: boolean): Snapshot {
    if (!follower) throw new Error('These queries were used after dispose(); call queryScene() again.');
    checkNotLost(device);
    return follower(layers, forRays);
  }

  /** The model holds one snapshot at a time, so calls take turns. */
  function inTurn<T>(snapshot: Snapshot, work: (parts: SceneParts) => Promise<T>): Promise<T> {
    const dropped = snapshot.takeDropped();
    callsUnderWay++;
    const call = lastCall
      .then(() => model.follow(snapshot, dropped))
      .then(work)
      .finally(() => {
        callsUnderWay--;
        destroyIfDone();
      });
    // It must not keep the answer alive.
    lastCall = call.then(ignore, ignore);
    return call;
  }

  function destroyIfDone(): void {
    if (!follower && callsUnderWay === 0) for (const owned of [selectors, searches, model]) owned.destroy();
  }

  const queries: SceneQueries = {
    async castRays(given, rayOptions = {}) {
      const [rays, raySettings] = [packRays(given), checkRayOptions(rayOptions)];
      const snapshot = look(raySettings.layers, true);
      const otherHits = castAtOthers(snapshot.others, rays, raySettings);
      return inTurn(snapshot, async (parts) => {
        const finds = await castPastNearMisses(parts, rays, (some) => searches.castRays(some, raySettings));
        return finds.map((find, ray) => {
          const [hit, other] = [find && describeHit(parts, find, rays, ray), otherHits[ray]];
          return other && other.distance < (hit?.distance ?? Infinity) ? other : hit;
        });
      });
    },

    async findNearest(given, nearestOptions = {}) {
      const [points, { layers, maxDistance, signed }] = [packPoints(given), checkNearestOptions(nearestOptions)];
      return inTurn(look(layers, false), async (parts) => {
        const finds = await searches.findNearest(points, maxDistance, signed);
        return finds.map((find, point) => find && describeClosest(parts, find, points, point));
      });
    },

    async select(camera, rectangle, selectOptions = {}) {
      const region = regionOf(camera, rectangle);
      return inTurn(look(checkSelectOptions(selectOptions, camera.layers), false), async (parts) => {
        if (!region || parts.count === 0) return [];
        const [{ origin }] = model.sitesOf(Float64Array.from(region.eye));
        const selector = await selectors.withRoomFor(parts.count);
        const selected = await selector.select(await model.partsAbout(origin), origin, region);
        return selected.map((part) => itemOf(parts, part));
      });
    },

    dispose(): void {
      follower = null;
      destroyIfDone();
    },
  };

  try {
    await inTurn(look(new Layers(), true), async () => {});
    return queries;
  } catch (error) {
    queries.dispose();
    throw error;
  }
}

function ignore(): void {}
