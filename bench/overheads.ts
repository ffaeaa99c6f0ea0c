// What a pass costs besides its work: spare capacity, a long list of meshes that has not changed, and growing.
import * as gpu from 'webgpu-broadphase';
import { expectSame } from '../verify/checks/common.js';
import { pairKeys } from '../verify/checks/pairs.js';
import { submit } from '../verify/device.js';
import { createRandom } from '../verify/scenes/random.js';
import { sceneBoxes, sceneCamera, sceneMatrices, worldSide } from '../verify/scenes/standard.js';
import type { Bench, Benchmark } from './benchmark.js';
import { type AnyPass, inTurns, prepare } from './measure.js';
import { gridPairs } from './peers/grid.js';

const [LIVE, CAPACITY] = [1e4, 1e6];
/** A browser reports finished work only every few milliseconds, which would swamp a single frame. */
const FRAMES = 16;
const options = { kind: 'aabb', maxObjects: CAPACITY } as const;
const views = [gpu.frustumFromMatrix(sceneCamera(worldSide(LIVE)))];

function padded(bench: Bench, data: Float32Array): gpu.Span {
  const whole = new Float32Array((data.length / LIVE) * CAPACITY);
  whole.set(data);
  return bench.upload(whole);
}

type Objects = { volumes: gpu.Span; count: gpu.Count };

function fewLive<More, Results>(
  name: string,
  create: (device: GPUDevice) => Promise<AnyPass<Objects & NoInfer<More>, Results>>,
  moreInputs: (bench: Bench) => More,
  answerOf: (results: Results) => ArrayLike<number>,
): Benchmark {
  return {
    name: `${name} 10k live of 1M`,
    async run(bench) {
      const inputs = { volumes: padded(bench, sceneBoxes('uniform', LIVE).data), ...moreInputs(bench) };
      const passOn = (count: gpu.Count) => prepare(bench, () => create(bench.device), { ...inputs, count });
      const [ours, known] = [await passOn(bench.upload(Uint32Array.of(LIVE))), await passOn(LIVE)];
      const { ms, answers } = await inTurns({
        ours: () => ours.frames(FRAMES),
        'count: 10000': () => known.frames(FRAMES),
      });
      expectSame('A count in a span', answerOf(answers.ours as Results), answerOf(answers['count: 10000'] as Results));
      return { ms: { ours: ms.ours / FRAMES, 'count: 10000': ms['count: 10000'] / FRAMES }, ...(await ours.explain()) };
    },
  };
}

const onePair: Benchmark = {
  name: 'read 1 pair with room for 8M',
  async run(bench) {
    const inputs = { volumes: bench.upload(Float32Array.of(0, 0, 0, 2, 2, 2, 1, 1, 1, 3, 3, 3)), count: 2 };
    const finderWith = (maxPairs: number) =>
      prepare(bench, () => gpu.createPairFinder(bench.device, { kind: 'aabb', maxObjects: 2, maxPairs }), inputs);
    const { ms, answers } = await inTurns({
      ours: (await finderWith(8e6)).frame,
      'room for 1': (await finderWith(1)).frame,
    });
    for (const { pairs } of Object.values(answers)) expectSame('The finder', pairs, [0, 1]);
    return { ms };
  },
};

/** Only the time that `encode` takes in JavaScript. */
const sameMeshes: Benchmark = {
  name: 'encode 100k unchanged meshes',
  async run({ device, upload, keep }) {
    const count = 1e5;
    const { data } = sceneBoxes('uniform', count);
    const positions = upload(data);
    const ranges = () => Array.from({ length: count }, (_, mesh) => ({ first: 2 * mesh, count: 2 }));
    async function encoding(...lists: (readonly gpu.MeshRange[])[]) {
      const fitter = keep(await gpu.createFitter(device, { kind: 'aabb', maxMeshes: count, maxVertices: 2 * count }));
      let turn = 0;
      const encode = (encoder = device.createCommandEncoder()) =>
        fitter.encode(encoder, { positions, meshes: lists[turn++ % lists.length] });
      submit(device, encode);
      expectSame('The fitter', (await fitter.read()).volumes.data, data);
      return () => encode();
    }
    const { ms } = await inTurns({
      ours: await encoding(ranges()),
      frozen: await encoding(Object.freeze(ranges().map((range) => Object.freeze(range)))),
      changed: await encoding(ranges(), ranges().reverse()),
    });
    return { ms };
  },
};

const growing: Benchmark = {
  name: 'pairs 100k in a newly grown finder',
  async run(bench) {
    const [count, boxes] = [1e5, sceneBoxes('uniform', 1e5)];
    const inputs = { volumes: bench.upload(boxes.data), count };
    const create = (maxObjects: number) =>
      gpu.createPairFinder(bench.device, { kind: 'aabb', maxObjects, maxPairs: maxObjects });
    const kept = await prepare(bench, () => create(count), inputs);
    const { ms, answers } = await inTurns({
      async ours() {
        const finder = await create(2 * count);
        submit(bench.device, (encoder) => finder.encode(encoder, inputs));
        return finder.read().finally(finder.destroy);
      },
      'the old one': kept.frame,
    });
    expectSame('The grown finder', pairKeys(answers.ours.pairs), pairKeys(gridPairs(boxes)));
    return { ms };
  },
};

export const OVERHEAD_BENCHMARKS: Benchmark[] = [
  fewLive(
    'pairs',
    (device) => gpu.createPairFinder(device, { ...options, maxPairs: CAPACITY }),
    () => ({}),
    ({ pairs }) => pairKeys(pairs),
  ),
  fewLive(
    'transform',
    (device) => gpu.createTransformer(device, options),
    (bench) => ({ matrices: padded(bench, sceneMatrices(createRandom(1), LIVE, 100)) }),
    ({ volumes }) => volumes.data,
  ),
  fewLive(
    'cull',
    (device) => gpu.createCuller(device, options),
    () => ({ views }),
    ({ visible }) => visible[0],
  ),
  fewLive(
    'draws',
    (device) => gpu.createDrawCuller(device, { ...options, draws: [{ indexCount: 36, capacity: CAPACITY }] }),
    (bench) => ({ views, drawIndex: bench.upload(new Uint32Array(CAPACITY)) }),
    ({ draws }) => draws[0][0],
  ),
  onePair,
  sameMeshes,
  growing,
];
