// Worlds, pairs begun and ended, and a cloth's candidates.
import { createPairFinder, createPairTracker } from 'webgpu-broadphase';
import { type Elements, fitElements, pairEvents } from 'webgpu-broadphase/cpu';
import { createClothCollider } from '../examples/cloth.js';
import { expectSame } from '../verify/checks/common.js';
import { pairKeys } from '../verify/checks/pairs.js';
import { submit } from '../verify/device.js';
import { fetchDeforming } from '../verify/scenes/deforming.js';
import { createRandom } from '../verify/scenes/random.js';
import { sceneBoxes } from '../verify/scenes/standard.js';
import { manyWorlds, sharedLevel } from '../verify/scenes/worlds.js';
import { SHARED_LEVEL_SEARCHES } from '../verify/trials/shared-level.js';
import type { Benchmark } from './benchmark.js';
import { inTurns, prepare } from './measure.js';
import { type Boxed, boxIntersectElements, gridElements } from './peers/cloth.js';
import { gridPairs } from './peers/grid.js';

const worlds: Benchmark = {
  name: 'simulation 4,096 worlds of 30',
  async run(bench) {
    const scene = manyWorlds(4096, 30);
    const count = scene.worlds.length;
    const create = () => createPairFinder(bench.device, { kind: 'aabb', maxObjects: count, maxPairs: count });
    const together = { volumes: bench.upload(scene.together.data), worlds: bench.upload(scene.worlds), count };
    const ours = await prepare(bench, create, together);
    const apart = await prepare(bench, create, { volumes: bench.upload(scene.apart.data), count });
    const { ms, answers } = await inTurns({ ours: ours.frame, 'spread apart': apart.frame });
    const expected = pairKeys(gridPairs(scene.apart));
    for (const [name, { pairs }] of Object.entries(answers)) expectSame(name, pairKeys(pairs), expected);
    return { ms, ...(await ours.explain()) };
  },
};

/** 60,000 unit boxes in every world, and 12,000 worlds of 16. */
const onSharedLevel = Object.entries(SHARED_LEVEL_SEARCHES).map(
  ([search, prepareSearch]): Benchmark => ({
    name: `simulation shared level, ${search}`,
    async run(bench) {
      const { run, check } = await prepareSearch(bench, sharedLevel(60_000, 12_000, 16));
      // Compiling could use up the time that a contender is given.
      await run(true);
      const { ms, answers } = await inTurns({ ours: () => run(true), 'without worlds': () => run(false) });
      check(answers.ours, answers['without worlds']);
      return { ms };
    },
  }),
);

const events: Benchmark = {
  name: 'simulation events 100k',
  async run({ device, keep, upload }) {
    const count = 100_000;
    const random = createRandom(1);
    const before = sceneBoxes('uniform', count);
    const shifts = Array.from({ length: count }, () => random.vector(-0.05, 0.05));
    const after = { ...before, data: before.data.map((value, at) => value + shifts[Math.floor(at / 6)][at % 3]) };
    const frames = [before, after].map(({ data }) => upload(data));
    const finder = keep(await createPairFinder(device, { kind: 'aabb', maxObjects: count, maxPairs: count }));
    const tracker = keep(await createPairTracker(device, { maxPairs: count }));
    // There and back, so that every tracked frame has events.
    const twoFrames =
      <R>(then: (encoder: GPUCommandEncoder) => void, read: () => Promise<R>) =>
      async () => {
        const answers: R[] = [];
        for (const volumes of frames) {
          submit(device, (encoder) => {
            finder.encode(encoder, { volumes, count });
            then(encoder);
          });
          answers.push(await read());
        }
        return answers[1];
      };
    const { ms, answers } = await inTurns({
      ours: twoFrames((encoder) => tracker.encode(encoder, finder), tracker.read),
      'search alone': twoFrames(() => {}, finder.read),
    });
    const expected = pairEvents(gridPairs(before), gridPairs(after));
    for (const list of ['began', 'ended'] as const) expectSame('The tracker', answers.ours[list], expected[list]);
    return { ms: { ours: ms.ours / 2, 'search alone': ms['search alone'] / 2 } };
  },
};

export const SIMULATION_BENCHMARKS = [worlds, ...onSharedLevel, events];

/** Our time has the fitting of the boxes in it, and reading the pairs back. The peers are given their boxes. */
export function clothBenchmark(address: string): Benchmark {
  return {
    name: 'simulation cloth-ball',
    async run(bench) {
      const { device, upload } = bench;
      const { positions, nextPositions, ...mesh } = await fetchDeforming(address);
      const sizes = { vertexCount: positions.length / 3, triangles: Uint32Array.from(mesh.faces.indices) };
      const cloth = await createClothCollider(device, { ...sizes, maxPairs: 6e6 });
      const [from, to] = [positions, nextPositions].map(upload);
      const boxed = (elements: Elements): Boxed => ({
        ...elements,
        boxes: fitElements(positions, elements, { kind: 'aabb', nextPositions }).data,
      });
      const [vertices, edges, faces] = [mesh.vertices, mesh.edges, mesh.faces].map(boxed);
      const searches = [boxIntersectElements(vertices, faces), boxIntersectElements(edges, edges)];
      const pass = {
        encode: (encoder: GPUCommandEncoder) => cloth.encode(encoder, from, to),
        read: async () =>
          (await Promise.all([cloth.vertexFaces.read(), cloth.edgeEdges.read()])).map(({ pairs }) => pairs),
        destroy: cloth.destroy,
      };
      const ours = await prepare(bench, async () => pass, {});
      const { ms, answers } = await inTurns({
        ours: ours.frame,
        'box-intersect': () => searches.map((search) => search()),
        'JS grid': () => [gridElements(vertices, faces), gridElements(edges, edges)],
      });
      for (const [list, pairs] of answers.ours.entries()) {
        const found = pairKeys(pairs);
        for (const peer of ['box-intersect', 'JS grid'] as const)
          expectSame(peer, pairKeys(answers[peer][list]), found);
      }
      const { kernels } = await ours.explain();
      return { ms, kernels };
    },
  };
}
