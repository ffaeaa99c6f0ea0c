// Rays, neighbours and nearest volumes, by trying them all.
import { checkPairs, type PairOptions } from '../arguments/pairs.js';
import {
  checkNearest,
  checkRays,
  type Found,
  invalidPoint,
  invalidRay,
  type NearestOptions,
  type Neighbors,
  type QueryOptions,
  RAY_FLOATS,
  type RayHits,
  type RayOptions,
} from '../arguments/queries.js';
import { FREE_SLOT } from '../constants.js';
import type { Volumes } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import { closestOnTriangle, cornersOf } from '../math/triangle.js';
import { combine, type Vector, xyz } from '../math/vector.js';
import { findPairs, shareAWorld } from './pairs.js';
import { isValidRay, solidRayDistance } from './ray.js';
import { boundsOf, solidVolumes, stateOf, volumeAt } from './volume.js';

/** For each ray, the first volume that it hits, even with `any`. */
export function castRays(volumes: Volumes, rays: Float32Array, options: RayOptions = {}): RayHits {
  const count = checkRays(volumes, rays, options);
  const rayAt = (index: number) => rays.subarray(RAY_FLOATS * index, RAY_FLOATS * (index + 1));
  const found = nearestOf(volumes, count, 1, options, (index) => {
    const ray = rayAt(index);
    if (!isValidRay(ray)) throw invalidRay(index);
    return {
      atLeast: (balls, at) => (lineMeetsBall(ray, balls, at) ? -Infinity : Infinity),
      to: (volume) => solidRayDistance(volumes.kind, volume, ray),
    };
  });
  if (volumes.kind !== 'triangle') return found;
  const weights = Array.from(found.ids, (id, index) => {
    if (id === FREE_SLOT) return [0, 0];
    const ray = rayAt(index);
    const hit = combine(xyz(ray, 4), found.distances[index]);
    return closestOnTriangle(cornersOf(volumeAt(volumes, id), ray).flat(), hit).barycentrics;
  });
  return { ...found, barycentrics: Float32Array.from(weights.flat()) };
}

/** For each packed xyz point, the k nearest volumes, nearest first. */
export function findNearest(volumes: Volumes, points: Float32Array, options: NearestOptions): Found {
  const { count, k, maxDistance } = checkNearest(volumes, points, options);
  const { distanceTo } = REFERENCES[volumes.kind];
  const measureFrom = (index: number): Measure => {
    const point = xyz(points, 3 * index);
    const state = stateOf('point', point);
    if (state === 'invalid') throw invalidPoint(index);
    return {
      atLeast: (balls, at) => (state === 'empty' ? Infinity : distanceToBall(point, balls, at)),
      to: (volume) => Math.fround(distanceTo(volume, point)),
    };
  };
  return nearestOf(volumes, count, k, options, measureFrom, maxDistance);
}

/** The pairs of `findPairs` as an ascending list for each volume. In one set, a pair stands in both lists. */
export function findNeighbors(volumes: Volumes, options: PairOptions = {}): Neighbors {
  const { count } = checkPairs('findNeighbors()', volumes, options);
  const pairs = findPairs(volumes, options);
  const lists = Array.from({ length: count }, (): number[] => []);
  for (let at = 0; at < pairs.length; at += 2) {
    lists[pairs[at]].push(pairs[at + 1]);
    if (!options.against) lists[pairs[at + 1]].push(pairs[at]);
  }
  const offsets = new Uint32Array(lists.length + 1);
  for (const [id, list] of lists.entries()) offsets[id + 1] = offsets[id] + list.length;
  return { offsets, ids: Uint32Array.from(lists.flat()) };
}

/** One query's distance to a volume, and a quick lower bound on it from the ball at `balls[at]`, which only saves time. */
interface Measure {
  to(volume: Float32Array): number;
  atLeast(balls: Float64Array, at: number): number;
}

function nearestOf(
  volumes: Volumes,
  count: number,
  k: number,
  { filters, groups, worlds, masks, ignoreGroups, queryWorlds }: QueryOptions,
  measureFrom: (query: number) => Measure,
  maxDistance = Infinity,
) {
  const solids = solidVolumes('volumes', volumes);
  const balls = Float64Array.from(
    solids.flatMap((volume) => (volume ? ballAround(boundsOf(volumes.kind, volume)) : [0, 0, 0, 0])),
  );
  const ids = new Uint32Array(k * count).fill(FREE_SLOT);
  const distances = new Float32Array(k * count).fill(Infinity);
  for (let query = 0; query < count; query++) {
    const { to, atLeast } = measureFrom(query);
    const [mask, ignored, last] = [masks?.[query] ?? 0xffffffff, ignoreGroups?.[query] || -1, k * query + k - 1];
    for (let id = 0; id < solids.length; id++) {
      const volume = solids[id];
      if (!volume || !((filters?.[2 * id] ?? 0xffffffff) & mask) || groups?.[id] === ignored) continue;
      if (!shareAWorld(worlds?.[id], queryWorlds?.[query])) continue;
      if (atLeast(balls, 4 * id) >= distances[last]) continue;
      const distance = to(volume);
      if (distance >= distances[last] || distance > Math.fround(maxDistance)) continue;
      let place = last;
      for (; place > k * query && distances[place - 1] > distance; place--) {
        [ids[place], distances[place]] = [ids[place - 1], distances[place - 1]];
      }
      [ids[place], distances[place]] = [id, distance];
    }
  }
  return { ids, distances };
}

/** A generous ball around a box. */
function ballAround(box: number[]): number[] {
  if (!box.every(Number.isFinite)) return [0, 0, 0, Infinity];
  const [center, half] = [1, -1].map((side) => combine(xyz(box, 3), 0.5, box, side / 2));
  return [...center, 1.001 * Math.hypot(...half) + 1e-9 * Math.hypot(...center)];
}

function distanceToBall(point: Vector, balls: Float64Array, at: number): number {
  const square = (balls[at] - point[0]) ** 2 + (balls[at + 1] - point[1]) ** 2 + (balls[at + 2] - point[2]) ** 2;
  return 0.999 * Math.sqrt(square) - balls[at + 3];
}

function lineMeetsBall(ray: Vector, balls: Float64Array, at: number): boolean {
  const x = balls[at] - ray[0];
  const y = balls[at + 1] - ray[1];
  const z = balls[at + 2] - ray[2];
  const along = x * ray[4] + y * ray[5] + z * ray[6];
  const speedSquared = ray[4] ** 2 + ray[5] ** 2 + ray[6] ** 2;
  return (
    ((x * x + y * y + z * z) * (1 - 1e-9) - balls[at + 3] ** 2) * speedSquared <= along * along || speedSquared === 0
  );
}
