import { createPairFinder, type Kind } from 'webgpu-broadphase';
import { expectSame } from '../verify/checks/common.js';
import { checkPairs, pairKeys } from '../verify/checks/pairs.js';
import { submit } from '../verify/device.js';
import { SCENES, type SceneName, sceneBoxes, sceneVolumes } from '../verify/scenes/standard.js';
import { type Benchmark, COUNTS } from './benchmark.js';
import { inTurns, prepare } from './measure.js';
import { boxIntersectPairs } from './peers/box-intersect.js';
import { gridPairs } from './peers/grid.js';

const capacityFor = (scene: SceneName, count: number) => Math.ceil((scene === 'clustered' ? 3.5 : 1.2) * count + 4000);

function allPairs(kind: Kind, scene: SceneName, size: keyof typeof COUNTS): Benchmark {
  return {
    name: `pairs ${kind} ${scene} ${size}`,
    async run(bench) {
      const count = COUNTS[size];
      const volumes = sceneVolumes(kind, scene, count);
      const options = { kind, maxObjects: count, maxPairs: capacityFor(scene, count) };
      const ours = await prepare(bench, () => createPairFinder(bench.device, options), {
        volumes: bench.upload(volumes.data),
        count,
      });
      const peers = kind === 'aabb' && { 'box-intersect': boxIntersectPairs(volumes) };
      const { ms, answers } = await inTurns({ ours: ours.frame, 'JS grid': () => gridPairs(volumes), ...peers });
      checkPairs(answers.ours.pairs, volumes, {}, answers['JS grid']);
      if (peers)
        expectSame('box-intersect', pairKeys(Reflect.get(answers, 'box-intersect')), pairKeys(answers.ours.pairs));
      return { ms, ...(await ours.explain()) };
    },
  };
}

const mostlyStatic: Benchmark = {
  name: 'pairs 10k moving among 990k static',
  async run(bench) {
    const { device, upload } = bench;
    const [count, moving] = [1e6, 1e4];
    const volumes = upload(sceneBoxes('uniform', count).data);
    const rebuild = await prepare(
      bench,
      () => createPairFinder(device, { kind: 'aabb', maxObjects: count, maxPairs: count }),
      { volumes, count },
    );
    const create = async () => {
      const finder = await createPairFinder(device, {
        kind: 'aabb',
        maxObjects: moving,
        maxStatic: count - moving,
        maxPairs: 2 * moving,
      });
      submit(device, (encoder) =>
        finder.setStatic(encoder, { volumes: { ...volumes, offset: 24 * moving }, count: count - moving }),
      );
      return finder;
    };
    const ours = await prepare(bench, create, { volumes, count: moving });
    const { ms, answers } = await inTurns({ ours: ours.frame, 'our full rebuild': rebuild.frame });
    const found = [...answers.ours.pairs, ...(answers.ours.staticPairs ?? []).map((id, at) => id + (at % 2) * moving)];
    // The moving objects come first, and so does the lower id of a pair.
    const expected = pairKeys(answers['our full rebuild'].pairs.filter((_, at, all) => all[at - (at % 2)] < moving));
    expectSame('The static tree', pairKeys(Uint32Array.from(found)), expected);
    return { ms, ...(await ours.explain()) };
  },
};

const SIZES = Object.keys(COUNTS) as (keyof typeof COUNTS)[];

export const PAIR_BENCHMARKS: Benchmark[] = [
  ...SCENES.flatMap((scene) => SIZES.map((size) => allPairs('aabb', scene, size))),
  ...SIZES.map((size) => allPairs('obb', 'uniform', size)),
  mostlyStatic,
];
