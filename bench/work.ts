// What a tuning does, counted and not timed, so that it can be judged on any adapter.
import * as gpu from 'webgpu-broadphase';
import { joinMeshes } from '../src/fit/join.js';
import { expectSame } from '../verify/checks/common.js';
import { pairKeys } from '../verify/checks/pairs.js';
import { checkHoldsVertices } from '../verify/checks/volumes.js';
import { submit } from '../verify/device.js';
import { longestLoops } from '../verify/instruments/loops.js';
import { buffersLeftBy, profile } from '../verify/instruments/profile.js';
import { pipes, rebar, sparks, tracks } from '../verify/scenes/hard.js';
import { createRandom } from '../verify/scenes/random.js';
import {
  cloudMesh,
  SCENES,
  sceneBoxes,
  sceneCamera,
  sceneMatrices,
  sceneVolumes,
  TUNINGS,
  worldSide,
} from '../verify/scenes/standard.js';
import { type Benchmark, COUNTS } from './benchmark.js';
import { boxIntersectPairs } from './peers/box-intersect.js';
import { gridPairs } from './peers/grid.js';

/** What a finder keeps for each pair that it has room for. */
const BYTES_PER_PAIR = 20;

function pairWork(tuning: gpu.Tuning, name: string, scene: () => gpu.Volumes, pairsOf = gridPairs): Benchmark {
  return {
    name: `work ${tuning} ${name}`,
    async run({ device, upload, keep }) {
      const boxes = scene();
      const [count, expected] = [boxes.data.length / 6, pairKeys(pairsOf(boxes))];
      const inputs = { volumes: upload(boxes.data), count };
      const maxPairs = expected.length;
      const options = { kind: 'aabb', maxObjects: count, maxPairs, tuning, countVisits: true } as const;
      const { result: finder, bytes } = await buffersLeftBy(device, async () =>
        keep(await gpu.createPairFinder(device, options)),
      );
      const dispatches = await profile(device, (encoder) => finder.encode(encoder, inputs));
      const { pairs, visits = { total: 0, longest: 0 } } = await finder.read();
      expectSame(`The ${tuning} tuning`, pairKeys(pairs), expected);
      const facts = {
        dispatches: dispatches.length,
        nodesPerObject: visits.total / count,
        longestWalk: visits.longest,
        bytes,
        bytesPerObject: (bytes - BYTES_PER_PAIR * maxPairs) / count,
      };
      return { facts };
    },
  };
}

/** Every pass, on a million objects or vertices. */
const serialLoops: Benchmark = {
  name: 'loops hardware 1M',
  async run({ device, upload, keep }) {
    const [count, random, tuning] = [1e6, createRandom(1), 'hardware'] as const;
    const meshes = [cloudMesh(random, count), ...Array.from({ length: 100 }, () => cloudMesh(random, 100))];
    const { data, ranges } = joinMeshes(meshes);
    const scene = sceneVolumes('obb', 'mixed', count);
    const objects = { volumes: upload(scene.data), count: upload(Uint32Array.of(count)) };
    const options = { kind: 'obb', maxObjects: count, tuning } as const;

    const loops = await longestLoops(device, async (counting) => {
      async function run<I, P extends gpu.Pass & { encode(encoder: GPUCommandEncoder, inputs: I): void }>(
        creating: Promise<P>,
        inputs: I,
      ) {
        const pass = keep(await creating);
        submit(device, (encoder) => pass.encode(encoder, inputs));
        if ((await pass.readStatus()).flags !== 0) throw new Error('A pass raised a flag.');
        return pass;
      }
      for (const kind of ['obb', 'sphere', 'dop26'] as const) {
        const creating = gpu.createFitter(counting, {
          kind,
          maxMeshes: meshes.length,
          maxVertices: data.length / 3,
          tuning,
        });
        const fitter = await run(creating, { positions: upload(data), meshes: ranges });
        checkHoldsVertices((await fitter.read()).volumes, meshes);
      }
      await run(gpu.createTransformer(counting, options), {
        ...objects,
        matrices: upload(sceneMatrices(random, count, 100)),
      });
      await (await run(gpu.createPairFinder(counting, { ...options, maxPairs: 2 * count }), objects)).read();
      const draws = Array.from({ length: 1000 }, () => ({ indexCount: 36, capacity: 300 }));
      await run(gpu.createDrawCuller(counting, { ...options, draws, exact: true }), {
        ...objects,
        views: [gpu.frustumFromMatrix(sceneCamera(worldSide(count)))],
        drawIndex: upload(Uint32Array.from({ length: count }, (_, id) => id % draws.length)),
      });
    });
    return { loops };
  },
};

export const WORK_BENCHMARKS: Benchmark[] = [
  ...TUNINGS.flatMap((tuning) => [
    ...Object.entries(COUNTS).flatMap(([size, count]) =>
      (size === '1M' ? SCENES : (['uniform'] as const)).map((scene) =>
        pairWork(tuning, `${scene} ${size}`, () => sceneBoxes(scene, count)),
      ),
    ),
    ...Object.entries({ tracks, pipes, rebar, sparks }).map(([name, scene]) =>
      pairWork(
        tuning,
        `${name} 100k`,
        () => scene(1e5),
        (boxes) => boxIntersectPairs(boxes)(),
      ),
    ),
  ]),
  serialLoops,
];
