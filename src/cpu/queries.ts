// Rays, neighbours and nearest volumes, by trying them all.
import type { Model } from '../arguments/meshes.js';
import { checkPairs, type PairOptions } from '../arguments/pairs.js';
import {
  type AnswerAbout,
  checkNearest,
  checkRays,
  invalidPoint,
  invalidRay,
  type Nearest,
  type NearestOptions,
  type Neighbors,
  RAY_FLOATS,
  type RayHits,
  type RayOptions,
  type TreeKind,
} from '../arguments/queries.js';
import { FREE_SLOT } from '../constants.js';
import type { Kind, Volumes } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import { closestOnTriangle, cornersOf } from '../math/triangle.js';
import { combine, type Vector, xyz } from '../math/vector.js';
import { windingNumber } from '../math/winding.js';
import { findPairs, shareAWorld } from './pairs.js';
import { type PlacedPart, placedParts } from './parts.js';
import { isValidRay, solidRayDistance } from './ray.js';
import { boundsOf, solidVolumes, stateOf } from './volume.js';

/** For each ray, the first volume or part that it hits, even with `any`. */
export function castRays<Target extends Volumes | Model>(target: Target, rays: Float32Array, options: RayOptions = {}) {
  const count = checkRays(target, rays, options);
  const objects = objectsOf(target);
  const queries = Array.from({ length: count }, (_, index): Query => {
    const ray = rays.subarray(RAY_FLOATS * index, RAY_FLOATS * (index + 1));
    if (!isValidRay(ray)) throw invalidRay(index);
    return {
      origin: xyz(ray),
      direction: xyz(ray, 4),
      atLeast: (balls, at) => (lineMeetsBall(ray, balls, at) ? -Infinity : Infinity),
      to: (volume) => solidRayDistance(objects.kind, volume, ray),
    };
  });
  const { points: _, ...hits } = answer(target.kind, objects, queries, { ...options, k: 1 });
  return hits as AnswerAbout<Target, RayHits>;
}

/** For each packed xyz point, the k nearest volumes or parts, nearest first. */
export function findNearest<Target extends Volumes | Model>(
  target: Target,
  points: Float32Array,
  options: NearestOptions,
) {
  const { count } = checkNearest(target, points, options);
  const objects = objectsOf(target);
  const { distanceTo } = REFERENCES[objects.kind];
  const queries = Array.from({ length: count }, (_, index): Query => {
    const point = xyz(points, 3 * index);
    const state = stateOf('point', point);
    if (state === 'invalid') throw invalidPoint(index);
    return {
      origin: point,
      atLeast: (balls, at) => (state === 'empty' ? Infinity : distanceToBall(point, balls, at)),
      to: (volume) => Math.fround(distanceTo(volume, point)),
    };
  });
  return answer(target.kind, objects, queries, options) as AnswerAbout<Target, Nearest>;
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

/** A point or a ray, with its distance to a volume, and a quick lower bound on that from the ball at `balls[at]`. */
interface Query {
  origin: number[];
  direction?: number[];
  to(volume: Vector): number;
  atLeast(balls: Float64Array, at: number): number;
}

/** Each object is some volumes: one, or the triangles of a part. */
interface Objects {
  kind: Kind;
  list: { volumes: Vector[]; balls: Float64Array; part?: PlacedPart }[];
}

function objectsOf(target: Volumes | Model): Objects {
  const kind = target.kind === 'mesh' ? 'triangle' : target.kind;
  const withBalls = (volumes: Vector[], part?: PlacedPart) => {
    const balls = Float64Array.from(volumes.flatMap((volume) => ballAround(boundsOf(kind, volume))));
    return { volumes, balls, part };
  };
  if (target.kind === 'mesh') return { kind, list: placedParts(target).map((part) => withBalls(part.triangles, part)) };
  return { kind, list: solidVolumes('volumes', target).map((volume) => withBalls(volume ? [volume] : [])) };
}

/** A query's nearest objects, each with its nearest volume. */
function nearestOf({ list }: Objects, query: Query, index: number, options: NearestOptions) {
  const { filters, groups, worlds, masks, ignoreGroups, queryWorlds, k, maxDistance = Infinity } = options;
  const [mask, ignored] = [masks?.[index] ?? 0xffffffff, ignoreGroups?.[index] || -1];
  const best: { id: number; volume: number; distance: number }[] = [];
  for (let id = 0; id < list.length; id++) {
    if (!((filters?.[2 * id] ?? 0xffffffff) & mask) || groups?.[id] === ignored) continue;
    if (!shareAWorld(worlds?.[id], queryWorlds?.[index])) continue;
    const { volumes, balls, part } = list[id];
    let [nearest, least] = [-1, best[k - 1]?.distance ?? Infinity];
    for (let volume = 0; volume < volumes.length; volume++) {
      if (query.atLeast(balls, 4 * volume) >= least) continue;
      if (query.direction && part?.letsThrough(volume, query.direction)) continue;
      const distance = query.to(volumes[volume]);
      if (distance < least && distance <= Math.fround(maxDistance)) [nearest, least] = [volume, distance];
    }
    if (nearest < 0) continue;
    const place = best.findLastIndex(({ distance }) => distance <= least) + 1;
    best.splice(place, 0, { id, volume: nearest, distance: least });
    best.splice(k);
  }
  return best;
}

function answer(kind: TreeKind, objects: Objects, queries: Query[], options: NearestOptions): Nearest {
  const places = options.k * queries.length;
  const [ids, triangles] = [0, 1].map(() => new Uint32Array(places).fill(FREE_SLOT));
  const [distances, barycentrics, points, normals] = [1, 2, 3, 3].map((floats) => new Float32Array(floats * places));
  distances.fill(Infinity);
  for (const [index, query] of queries.entries()) {
    const { origin, direction = [0, 0, 0] } = query;
    for (const [rank, { id, volume, distance }] of nearestOf(objects, query, index, options).entries()) {
      const at = options.k * index + rank;
      const { volumes, part } = objects.list[id];
      const isInside = options.signed && distance > 0 && Math.abs(windingNumber(volumes, origin)) > 0.5;
      [ids[at], triangles[at], distances[at]] = [id, volume, isInside ? -distance : distance];
      if (objects.kind !== 'triangle') continue;
      const [u, v] = closestOnTriangle(
        cornersOf(volumes[volume], origin).flat(),
        combine(direction, distance),
      ).barycentrics;
      const [a, b, c] = cornersOf(volumes[volume]);
      barycentrics.set([u, v], 2 * at);
      points.set(combine(combine(a, 1 - u - v, b, u), 1, c, v), 3 * at);
      if (part) normals.set(part.normalOf(volume), 3 * at);
    }
  }
  if (kind === 'mesh') return { ids, triangles, distances, points, barycentrics, normals };
  return kind === 'triangle' ? { ids, distances, points, barycentrics } : { ids, distances };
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
