import * as gpu from 'webgpu-broadphase';
import { countOf, fail } from '../verify/checks/common.js';
import { checkHits, checkNearest, checkNeighbors } from '../verify/checks/queries.js';
import { submit } from '../verify/device.js';
import { buffersLeftBy } from '../verify/instruments/profile.js';
import {
  bumpyBall,
  sceneBoxes,
  scenePoints,
  sceneRays,
  sceneVolumes,
  TUNINGS,
  worldSide,
} from '../verify/scenes/standard.js';
import type { Bench, Benchmark } from './benchmark.js';
import { type AnyPass, inTurns, prepare } from './measure.js';
import { kdTreeNearest } from './peers/kd-tree.js';
import { gridNeighbors } from './peers/neighbor-grid.js';
import { meshBvhRays, rapierRays } from './peers/rays.js';

const SIZES = { '10k': 1e4, '20k': 2e4, '100k': 1e5, '200k': 2e5, '1M': 1e6 };
type Size = keyof typeof SIZES;
/** The peers are too slow for more. */
const MOST_FOR_PEERS = 2e5;
/** So many of the first queries are checked by brute force. */
const SAMPLE = 100;

/** A query pass with its tree, as one pass. With `rebuilds`, each frame builds the tree again. */
function onTree<I extends object, R>(
  bench: Bench,
  volumes: gpu.Volumes,
  rebuilds: boolean,
  create: () => Promise<AnyPass<I & { tree: gpu.Tree }, R>>,
  inputs: NoInfer<I>,
) {
  const { device, keep } = bench;
  const set = { volumes: bench.upload(volumes.data), count: countOf(volumes) };
  async function createBoth(): Promise<AnyPass<I & { timestampWrites?: GPUComputePassTimestampWrites }, R>> {
    const tree = keep(await gpu.createTree(device, { kind: volumes.kind, maxObjects: set.count }));
    const pass = await create();
    submit(device, (encoder) => tree.encode(encoder, set));
    return {
      ...pass,
      encode(encoder, given) {
        // The time runs from the start of the first pass to the end of the second.
        const whole = rebuilds ? given.timestampWrites : undefined;
        if (rebuilds)
          tree.encode(encoder, { ...set, timestampWrites: whole && { ...whole, endOfPassWriteIndex: undefined } });
        const timestampWrites = whole ? { ...whole, beginningOfPassWriteIndex: undefined } : given.timestampWrites;
        pass.encode(encoder, { ...given, tree, timestampWrites });
      },
    };
  }
  return prepare(bench, createBoth, { ...inputs });
}

function firstOf({ ids, distances, barycentrics }: gpu.RayHits, length: number): gpu.RayHits {
  return { ids: ids.subarray(0, length), distances: distances.subarray(0, length), barycentrics };
}

type RayPeer = (bench: Bench, volumes: Float32Array, rays: Float32Array) => Promise<() => gpu.Found>;

function rays(
  name: string,
  size: Size,
  scene: (count: number) => gpu.Volumes,
  peer: string,
  createPeer: RayPeer,
): Benchmark {
  return {
    name: `query rays ${name} ${size}`,
    async run(bench) {
      const count = SIZES[size];
      const [volumes, given] = [scene(count), sceneRays(count, worldSide(count))];
      const { kind } = volumes;
      const create = () => gpu.createRayCaster(bench.device, { kind, maxRays: count });
      const inputs = { rays: bench.upload(given), count };
      // Rapier's world is built beforehand, and three-mesh-bvh builds its tree each time. We do as the peer does.
      const rebuilds = kind === 'triangle';
      const ours = await onTree<typeof inputs, gpu.RayHits>(bench, volumes, rebuilds, create, inputs);
      const peers = count <= MOST_FOR_PEERS ? { [peer]: await createPeer(bench, volumes.data, given) } : {};
      const { ms, answers } = await inTurns({ ours: ours.frame, ...peers });
      checkHits(firstOf(answers.ours, SAMPLE), volumes, given.subarray(0, 8 * SAMPLE));
      if (peer in answers) checkSameDistances(peer, answers.ours, Reflect.get(answers, peer), volumes, given);
      return { ms, ...(await ours.explain()) };
    },
  };
}

/** Where a peer's distance is not ours, brute force must show that ours is right, and that must be rare. */
function checkSameDistances(
  peer: string,
  ours: gpu.RayHits,
  theirs: gpu.Found,
  volumes: gpu.Volumes,
  given: Float32Array,
): void {
  const differing = [...ours.distances.keys()].filter(
    (ray) => Math.abs(ours.distances[ray] - theirs.distances[ray]) > 1e-3,
  );
  if (differing.length > ours.ids.length / 500) fail(`${peer} differs on ${differing.length} rays`);
  for (const ray of differing) {
    const hit = {
      ids: ours.ids.subarray(ray),
      distances: ours.distances.subarray(ray),
      barycentrics: ours.barycentrics?.subarray(2 * ray),
    };
    checkHits(firstOf(hit, 1), volumes, given.subarray(8 * ray, 8 * ray + 8));
  }
}

function nearest(size: Size): Benchmark {
  return {
    name: `query nearest 8 of ${size}`,
    async run(bench) {
      const [count, k] = [SIZES[size], 8];
      const data = scenePoints(count, worldSide(count));
      const volumes = { kind: 'point', data } as const;
      const create = () => gpu.createNearestFinder(bench.device, { kind: 'point', maxPoints: count, k });
      const ours = await onTree<Omit<gpu.NearestFinderInputs, 'tree'>, gpu.Found>(bench, volumes, true, create, {
        points: bench.upload(data),
        count,
      });
      const peers = count <= MOST_FOR_PEERS && { 'static-kdtree': kdTreeNearest(data, k) };
      const { ms, answers } = await inTurns({ ours: ours.frame, ...peers });
      checkNearest(firstOf(answers.ours, k * SAMPLE), volumes, data.subarray(0, 3 * SAMPLE), { k });
      if (peers) {
        const ids: Uint32Array = Reflect.get(answers, 'static-kdtree');
        const apart = (a: number, b: number) =>
          Math.hypot(...[0, 1, 2].map((axis) => data[3 * a + axis] - data[3 * b + axis]));
        const distances = Float32Array.from(ids, (id, at) => apart(id, Math.floor(at / k)));
        checkNearest(answers.ours, volumes, data, { k }, { ids, distances });
      }
      return { ms, ...(await ours.explain()) };
    },
  };
}

function neighbors(size: Size): Benchmark {
  return {
    name: `query neighbours ${size}`,
    async run(bench) {
      const count = SIZES[size];
      // A little over 30 within the radius, for those that are not at a wall.
      const [side, margin, maxNeighbors] = [worldSide(count), 3.9375, 32 * count];
      const volumes = { kind: 'point', data: scenePoints(count, side) } as const;
      const create = () => gpu.createNeighborFinder(bench.device, { kind: 'point', maxObjects: count, maxNeighbors });
      const ours = await onTree<{ margin: number }, gpu.Neighbors>(bench, volumes, true, create, { margin });
      const { ms, answers } = await inTurns({
        ours: ours.frame,
        'JS grid': gridNeighbors(volumes.data, side, margin, maxNeighbors),
      });
      const { offsets, ids } = answers['JS grid'];
      const pairs: number[] = [];
      for (let id = 0; id < count; id++) {
        for (const other of ids.subarray(offsets[id], offsets[id + 1])) if (id < other) pairs.push(id, other);
      }
      checkNeighbors(answers.ours, volumes, { margin }, Uint32Array.from(pairs));
      return { ms, ...(await ours.explain()) };
    },
  };
}

function treeMemory(tuning: gpu.Tuning): Benchmark {
  return {
    name: `query tree ${tuning} 1M`,
    async run({ device, keep }) {
      const options = { kind: 'aabb', maxObjects: 1e6, tuning } as const;
      const { bytes } = await buffersLeftBy(device, async () => keep(await gpu.createTree(device, options)));
      return { facts: { bytes, bytesPerObject: bytes / options.maxObjects } };
    },
  };
}

const meshBvh: RayPeer = async (_, triangles, given) => meshBvhRays(triangles, given);

export const QUERY_BENCHMARKS: Benchmark[] = [
  ...(['10k', '100k', '1M'] as const).flatMap((size) => [
    rays('boxes', size, (count) => sceneBoxes('uniform', count), 'Rapier', rapierRays),
    rays('mesh', size, bumpyBall, 'three-mesh-bvh', meshBvh),
    nearest(size),
  ]),
  rays('loose triangles', '100k', (count) => sceneVolumes('triangle', 'uniform', count), 'three-mesh-bvh', meshBvh),
  neighbors('20k'),
  neighbors('200k'),
  ...TUNINGS.map(treeMemory),
];
