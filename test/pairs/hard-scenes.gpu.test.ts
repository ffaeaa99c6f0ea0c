// Costs are judged by the nodes that are visited, which no adapter's speed changes.
import { describe, expect, test } from 'vitest';
import { createPairFinder, findPairs, StatusFlag } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { boxIntersectPairs } from '../../bench/peers/box-intersect.js';
import { wasteAllowed } from '../../src/pairs/waste.js';
import { countOf, expectSame } from '../../verify/checks/common.js';
import { checkPairs, pairKeys } from '../../verify/checks/pairs.js';
import { asObbs, building, cables, pipes, rebar, reordered, SLANT, sparks, tracks } from '../../verify/scenes/hard.js';
import { createRandom } from '../../verify/scenes/random.js';
import { sceneBoxes, sceneVolumes, TUNINGS } from '../../verify/scenes/standard.js';
import { device, frame, make, submit, upload, wordsOf } from '../helpers/gpu.js';
import { aabbs, cube } from '../helpers/shapes.js';

const LONGEST_WALK = 2000;

describe.each(TUNINGS)('tuned for %s', (tuning) => {
  const finderFor = (options) =>
    make(createPairFinder, { kind: 'aabb', maxPairs: 500_000, countVisits: true, tuning, ...options });

  async function search(volumes, expected) {
    const count = countOf(volumes);
    const [finder, inputs] = [
      await finderFor({ kind: volumes.kind, maxObjects: count, maxAgainst: 0 }),
      { volumes: upload(volumes.data), count },
    ];
    const { pairs, visits } = await frame(finder, inputs);
    expectSame('The finder', pairKeys(pairs), pairKeys(expected));
    expectSame('A second search', (await frame(finder, inputs)).pairs, pairs);
    expect(visits.longest).toBeLessThan(LONGEST_WALK);
    expect(visits.total).toBeGreaterThan(count / 8);
    return visits.total / count;
  }

  test.each([
    ['tracks', tracks, 80],
    ['pipes', pipes, 300],
    ['rebar', rebar, 130],
    ['sparks and crates on a floor', sparks, 20],
  ])('%s take few visits, on any axes and in any order', async (_, scene, mostVisits) => {
    for (const boxes of [scene(50_000), reordered(scene(50_000))]) {
      expect(await search(boxes, boxIntersectPairs(boxes)())).toBeLessThan(mostVisits);
    }
  });

  test.each([
    ['cables', cables],
    ['a building', building],
  ])('%s at an angle take no more visits than upright', async (_, scene) => {
    const boxes = scene(12_000);
    const expected = boxIntersectPairs(boxes)();
    expect(await search(asObbs(boxes, SLANT), expected)).toBeLessThan(1.5 * (await search(asObbs(boxes), expected)));
  });

  test.each(['sphere', 'aabb', 'obb'])(
    'a %s finds its pairs in a turned tree far from the origin, with a margin',
    async (kind) => {
      const shift = (volumes, each, moved) => ({
        ...volumes,
        data: volumes.data.map((value, at) => value + (at % each < moved ? 3000 : 0)),
      });
      const volumes = shift(sceneVolumes(kind, 'mixed', 2200), cpu.floatsPerVolume(kind), kind === 'aabb' ? 6 : 3);
      const options = { against: shift(asObbs(building(2200), SLANT), 12, 3), margin: 0.25 };
      const pairs = await findPairs(device, volumes, { ...options, tuning });
      checkPairs(pairs, volumes, options);
      expect(pairs.length).toBeGreaterThan(500);
    },
  );

  test.each([1, 30_000])(
    "one huge query's pairs are shared among threads, with %i queries counted in a span",
    async (count) => {
      const [queries, against] = [sceneBoxes('uniform', 30_000, 2), sceneBoxes('uniform', 200_000)];
      queries.data.set(cube(-99, 999));
      const finder = await finderFor({ maxObjects: 30_000, maxAgainst: 200_000 });
      const inputs = {
        volumes: upload(queries.data),
        count: upload(Uint32Array.of(count)),
        against: upload(against.data),
        againstCount: 200_000,
      };
      const { pairs, visits } = await frame(finder, inputs);
      const together = { kind: 'aabb', data: new Float32Array(6 * (count + 200_000)) };
      together.data.set(queries.data.subarray(0, 6 * count));
      together.data.set(against.data, 6 * count);
      const between = pairKeys(boxIntersectPairs(together)()).filter(
        (key) => key < count * 2 ** 26 && key % 2 ** 26 >= count,
      );
      expectSame(
        'The finder',
        pairKeys(pairs),
        between.map((key) => key - count),
      );
      expectSame('A second search', (await frame(finder, inputs)).pairs, pairs);
      expect(visits.longest).toBeLessThan(LONGEST_WALK);
    },
  );

  test('long walks lose nothing in a static set, and what fits after an overflow is true and distinct', async () => {
    const [moving, fixed] = [aabbs(cube(-99, 999), cube(500, 501), cube(-99, 998)), sceneBoxes('uniform', 20_000)];
    for (const maxStaticPairs of [40_000, 30_000]) {
      const finder = await finderFor({ maxObjects: 3, maxStatic: 20_000, maxStaticPairs });
      submit((encoder) => finder.setStatic(encoder, { volumes: upload(fixed.data), count: 20_000 }));
      const reading = frame(finder, { volumes: upload(moving.data), count: 3 });
      if (maxStaticPairs === 40_000) checkPairs((await reading).staticPairs, moving, { against: fixed });
      else await expect(reading).rejects.toMatchObject({ needed: 40_000 });
      const written = pairKeys(await wordsOf(finder.staticPairs, 2 * maxStaticPairs));
      expect(new Set(written.filter((key) => key >> 26 !== 1 && key % 2 ** 26 < 20_000)).size).toBe(maxStaticPairs);
    }
  });

  test('long walks that find nothing count as waste, though no test fails', async () => {
    // Edges that all share one vertex.
    const count = 5000;
    const elements = { indices: Uint32Array.from({ length: 2 * count }, (_, at) => (at % 2) * at), corners: 2 };
    const star = (maxWastedTests) =>
      findPairs(device, { kind: 'aabb', data: new Float32Array(6 * count) }, { elements, maxWastedTests, tuning });
    await expect(star(1000)).rejects.toThrow(/maxWastedTests/);
    expect(await star()).toHaveLength(0);
  });

  describe('needles in all directions, whose bounds all overlap,', () => {
    const random = createRandom(1);
    const needle = () =>
      cpu.obbFromPose({ center: random.vector(0, 1), halfExtents: [50, 1e-6, 1e-6], quaternion: random.rotation() });
    const needles = (count) => cpu.packVolumes('obb', Array.from({ length: count }, needle));

    test('are refused past the budget, and the finder goes on working', async () => {
      const finder = await finderFor({ kind: 'obb', maxObjects: 20_000, maxAgainst: 0, maxWastedTests: 100_000 });
      const heap = needles(20_000);
      const volumes = upload(heap.data);
      submit((encoder) => finder.encode(encoder, { volumes, count: 20_000 }));
      expect((await finder.readStatus()).flags).toBe(StatusFlag.OVER_BUDGET);
      await expect(frame(finder, { volumes, count: 600 })).rejects.toThrow(/raise maxWastedTests/);
      checkPairs((await frame(finder, { volumes, count: 400 })).pairs, {
        kind: 'obb',
        data: heap.data.subarray(0, 12 * 400),
      });
    });

    test('are refused by one call too', async () => {
      await expect(findPairs(device, needles(600), { maxWastedTests: 1000, tuning })).rejects.toThrow(/maxWastedTests/);
    });
  });
});

test('the nodes that long walks may visit by default do not grow with the objects for ever', () => {
  const mostVisits = ({ maxWastedTests, visitBits }) => maxWastedTests * 2 ** visitBits;
  for (const objects of [0, 1e5, 1e6, 4e6, 6e7]) {
    expect(mostVisits(wasteAllowed(undefined, objects))).toBeGreaterThanOrEqual(2 ** 30);
    expect(mostVisits(wasteAllowed(undefined, objects))).toBeLessThanOrEqual(2 ** 31);
  }
  expect(mostVisits(wasteAllowed(2 ** 30, 1e6))).toBe(2 ** 35);
});
