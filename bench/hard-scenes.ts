// Scenes of long, turned or unevenly sized objects.
import { createPairFinder, type Volumes } from 'webgpu-broadphase';
import { countOf, expectSame } from '../verify/checks/common.js';
import { pairKeys } from '../verify/checks/pairs.js';
import { asObbs, building, cables, pipes, rebar, reordered, SLANT, sparks, tracks } from '../verify/scenes/hard.js';
import type { Bench, Benchmark } from './benchmark.js';
import { inTurns, prepare } from './measure.js';
import { boxIntersectPairs } from './peers/box-intersect.js';

function finderOn(bench: Bench, volumes: Volumes) {
  const count = countOf(volumes);
  const create = () => createPairFinder(bench.device, { kind: volumes.kind, maxObjects: count, maxPairs: 5 * count });
  return prepare(bench, create, { volumes: bench.upload(volumes.data), count });
}

function againstPeer(name: string, scene: () => Volumes): Benchmark {
  return {
    name: `pairs ${name}`,
    async run(bench) {
      const boxes = scene();
      const ours = await finderOn(bench, boxes);
      const { ms, answers } = await inTurns({ ours: ours.frame, 'box-intersect': boxIntersectPairs(boxes) });
      expectSame('box-intersect', pairKeys(answers['box-intersect']), pairKeys(answers.ours.pairs));
      return { ms, ...(await ours.explain()) };
    },
  };
}

/** No two boxes of these scenes nearly touch, so turning them changes no pair. */
function turned(name: string, scene: () => Volumes): Benchmark {
  return {
    name: `pairs turned ${name}`,
    async run(bench) {
      const boxes = scene();
      const [ours, upright] = [await finderOn(bench, asObbs(boxes, SLANT)), await finderOn(bench, asObbs(boxes))];
      const { ms, answers } = await inTurns({ ours: ours.frame, upright: upright.frame });
      const expected = pairKeys(boxIntersectPairs(boxes)());
      for (const { pairs } of Object.values(answers)) expectSame('box-intersect', expected, pairKeys(pairs));
      return { ms, ...(await ours.explain()) };
    },
  };
}

export const HARD_SCENE_BENCHMARKS: Benchmark[] = [
  againstPeer('tracks 10k', () => tracks(1e4)),
  ...Object.entries({ tracks, pipes, rebar, sparks }).map(([name, scene]) =>
    againstPeer(`${name} 100k`, () => scene(1e5)),
  ),
  againstPeer('tracks 100k, other axes and order', () => reordered(tracks(1e5))),
  turned('cables 30k', () => cables(3e4)),
  turned('building 100k', () => building(1e5)),
];
