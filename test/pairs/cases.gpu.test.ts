import { describe, expect, test } from 'vitest';
import { CapacityError, createPairFinder } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { quatd, vec3d } from 'wgpu-matrix';
import { countOf } from '../../verify/checks/common.js';
import { pairKeys } from '../../verify/checks/pairs.js';
import { obbAs, TUNINGS } from '../../verify/scenes/standard.js';
import { ENGINES, frame, make, upload, wordsOf } from '../helpers/gpu.js';
import { aabbs, cube, mesh, obbs, spheres } from '../helpers/shapes.js';

/** Adds volumes that touch nothing, so that the search goes through the tree. */
function among(bystanders, { kind, data }) {
  const extra = Array.from({ length: bystanders }, (_, k) =>
    obbAs(kind, [-100 - 3 * (k % 70), 100 + 3 * Math.floor(k / 70), 0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5]),
  );
  return { kind, data: Float32Array.from([...data, ...extra.flat()]) };
}

const allPairs = (count) =>
  Array.from({ length: count }, (_, i) => Array.from({ length: count - i - 1 }, (_, k) => [i, i + 1 + k])).flat(2);
const ORIGIN = [0, 0, 0];

describe.each([0, 5000])('among %i bystanders', (bystanders) => {
  describe.each(ENGINES)('on $name', (engine) => {
    const pairsOf = async (volumes, options) => [...(await engine.findPairs(among(bystanders, volumes), options))];

    test('touching counts, to the last bit, at any magnitude', async () => {
      expect(await pairsOf(aabbs(cube(0, 1), cube(1, 2)))).toEqual([0, 1]);
      expect(await pairsOf(aabbs(cube(0, 1), cube(1 + 2 ** -23, 2)))).toEqual([]);
      expect(await pairsOf(aabbs(cube(-1, -0), cube(0, 2 ** -149), cube(2 ** -148, 1)))).toEqual([0, 1]);
    });

    test('only an edge axis separates', async () => {
      const at = (z) =>
        obbs(
          [ORIGIN, [4, 0, 0], [0, 1, -1], [0, 1, 1]],
          [
            [0, 0, z],
            [0, 4, 0],
            [1, 0, 1],
            [1, 0, -1],
          ],
        );
      expect(await pairsOf(at(4))).toEqual([0, 1]);
      expect(await pairsOf(at(4.1))).toEqual([]);
    });

    test('each of the fifteen axes can be the one that separates', async () => {
      const a = [ORIGIN, [1, 0, 0], [0, 1, 0], [0, 0, 1]];
      const b = [
        [1, 2, 2],
        [2, 1, -2],
        [2, -2, 1],
      ].map((axis) => [
        ...vec3d.transformQuat(
          axis.map((part) => part / 3),
          quatd.fromEuler(0.2, 0.1, 0, 'xyz'),
        ),
      ]);
      const edges = [...a.slice(1), ...b];
      for (const normal of edges.flatMap((u, k) => edges.slice(0, k).map((v) => vec3d.normalize(vec3d.cross(u, v))))) {
        const along = (edge) => vec3d.dot(edge, normal);
        const contact = edges.reduce(
          (sum, edge) => vec3d.addScaled(sum, edge, Math.abs(along(edge)) < 1e-9 ? 0 : Math.sign(along(edge))),
          ORIGIN,
        );
        const at = (gap) => obbs(a, [[...vec3d.addScaled(contact, normal, gap)], ...b]);
        if (bystanders === 0) expect(await pairsOf(at(-0.01))).toEqual([0, 1]);
        expect(await pairsOf(at(0.01))).toEqual([]);
      }
    });

    test('nearly parallel edges do not separate', async () => {
      const axes = [
        [1, 2, 2],
        [2, 1, -2],
        [-2, 2, -1],
      ];
      const turned = axes.map((axis) => [...vec3d.rotateZ(axis, ORIGIN, 2e-7)]);
      expect(await pairsOf(obbs([ORIGIN, ...axes], [[1.9, 3.8, 3.8], ...turned]))).toEqual([0, 1]);
    });

    test('flat boxes in one plane', async () => {
      const at = (a) => obbs([ORIGIN, [1, 1, 0], [-1, 1, 0], ORIGIN], [[a, a, 0], [1, 1, 0], [-1, 1, 0], ORIGIN]);
      expect(await pairsOf(at(2))).toEqual([0, 1]);
      expect(await pairsOf(at(2.5))).toEqual([]);
      expect(await pairsOf(at(2.01))).toEqual([]);
    });

    test('a hundred copies of one box', async () => {
      expect(await pairsOf(aabbs(...Array(100).fill(cube(0, 1))))).toEqual(allPairs(100));
    });

    test('boxes nested over 120 powers of two', async () => {
      expect(await pairsOf(aabbs(...Array.from({ length: 120 }, (_, k) => cube(0, 2 ** (k - 60)))))).toEqual(
        allPairs(120),
      );
    });

    test.each([3e38, Infinity])('a ground plane out to %d', async (far) => {
      const ground = [-far, -far, -far, far, 0, far];
      expect(await pairsOf(aabbs(ground, cube(0, 1), cube(5, 6), cube(-9, -8)))).toEqual([0, 1, 0, 3]);
      const diamonds = obbs(
        ...[1.39, 1.41].map((y) => [
          [1e6, y, 0],
          [0.7, 0.7, 0],
          [-0.7, 0.7, 0],
          [0, 0, 1],
        ]),
      );
      expect(await pairsOf(diamonds, { against: aabbs(ground) })).toEqual([0, 0]);
      expect(await pairsOf(spheres([0, 1, 0, 1], [0, 1, 0, 0.99]), { against: aabbs(ground) })).toEqual([0, 0]);
    });

    test('one call names the invalid volume', async () => {
      await expect(pairsOf(aabbs(cube(0, 1), cube(7, 8), cube(NaN, 1), cube(0.5, 1.5)))).rejects.toThrow(
        /volumes.*index 2/,
      );
      await expect(pairsOf(aabbs(cube(0, 1)), { against: spheres([0, 0, 0, 1], [0, 0, 0, Infinity]) })).rejects.toThrow(
        /against.*index 1/,
      );
    });

    test('spheres at the corner of a box', async () => {
      const balls = spheres([2, 2, 2, 1.7], [2, 2, 2, 1.74]);
      expect(await pairsOf(balls, { against: aabbs(cube(-1, 1)) })).toEqual([1, 0]);
      expect(await pairsOf(balls, { against: obbs([ORIGIN, [1, 0, 0], [0, 1, 0], [0, 0, 1]]) })).toEqual([1, 0]);
      expect([...(await engine.findPairs(aabbs(cube(-1, 1)), { against: among(bystanders, balls) }))]).toEqual([0, 1]);
    });

    test.each(['aabb', 'dop14', 'dop18', 'dop26'])('two triangles as %s', async (kind) => {
      const triangles = [mesh([0, 0, 0], [2, 0, 0], [0, 2, 0]), mesh([2, 2, 0], [2, 1, 0], [1, 2, 0])];
      expect(await pairsOf(await engine.fitBounds(triangles, { kind }))).toEqual(kind === 'aabb' ? [0, 1] : []);
    });

    test('a margin reaches exactly as far as it says', async () => {
      const boxes = aabbs(cube(0, 1), [1.5, 0, 0, 2, 1, 1]);
      expect(await pairsOf(boxes, { margin: 0.5 })).toEqual([0, 1]);
      expect(await pairsOf(boxes, { margin: 0.4999 })).toEqual([]);
      expect(await pairsOf(spheres([0, 0, 0, 1], [3, 4, 0, 3.5], [-3, -4, 0, 3.49]), { margin: 0.5 })).toEqual([0, 1]);
    });
  });

  describe.each(TUNINGS)('as a pass tuned for %s', (tuning) => {
    async function search(volumes, maxPairs) {
      const all = among(bystanders, volumes);
      const finder = await make(createPairFinder, {
        kind: all.kind,
        maxObjects: countOf(all),
        maxAgainst: 0,
        maxPairs,
        tuning,
      });
      return {
        finder,
        result: await frame(finder, { volumes: upload(all.data), count: countOf(all) }).catch((error) => error),
      };
    }

    test('an overflow is an error, and what was written is true and distinct', async () => {
      const { finder, result } = await search(aabbs(...Array(100).fill(cube(0, 1))), 1000);
      expect(result).toBeInstanceOf(CapacityError);
      expect(result).toMatchObject({ needed: 4950, message: expect.stringContaining('maxPairs') });
      expect(await finder.readStatus()).toMatchObject({ written: 1000, needed: 4950, flags: 1 });
      const written = new Set(pairKeys(await wordsOf(finder.pairs, 2000)));
      expect(written.intersection(new Set(pairKeys(allPairs(100)))).size).toBe(1000);
      await expect(finder.read()).rejects.toThrow(CapacityError);
    });

    test('an invalid volume is counted, and the others get their answer', async () => {
      const { result } = await search(aabbs(cube(0, 1), cube(7, 8), cube(NaN, 1), cube(0.5, 1.5)), 10);
      expect(result).toEqual({ pairs: Uint32Array.of(0, 3), invalid: 1 });
    });

    test('candidates that the exact test rejects use up no room', async () => {
      const { result } = await search(spheres([0, 0, 0, 1], [1.9, 1.9, 0, 1], [1.9, 0, 1.9, 1], [0, -1, 0, 1]), 1);
      expect([...result.pairs]).toEqual([0, 3]);
    });
  });
});

describe.each(ENGINES)('on $name', (engine) => {
  const four = aabbs(...Array(4).fill(cube(0, 1)));

  test('a pair needs each category in the other mask, and no shared group', async () => {
    expect([...(await engine.findPairs(four, { filters: Uint32Array.of(1, 2, 2, 1, 2, 3, 2 ** 31, 1) }))]).toEqual([
      0, 1, 0, 2,
    ]);
    expect([...(await engine.findPairs(four, { groups: Uint32Array.of(0, 0, 5, 5) }))]).toEqual([
      0, 1, 0, 2, 0, 3, 1, 2, 1, 3,
    ]);
  });

  test('bad arguments are named', async () => {
    await expect(engine.findPairs({ kind: 'obb', data: new Float32Array(13) })).rejects.toThrow(
      /volumes.data has 13 numbers.*12/,
    );
    await expect(engine.findPairs(four, { filters: new Uint32Array(4) })).rejects.toThrow(
      /filters has 4 numbers, but 4 volumes need 8/,
    );
    await expect(engine.findPairs(four, { margin: -1 })).rejects.toThrow(/margin is -1/);
    await expect(engine.findPairs(four, { againstGroups: new Uint32Array(4) })).rejects.toThrow(/without against/);
    await expect(engine.findPairs(four, { against: cpu.packVolumes('dop14', []) })).rejects.toThrow(
      /k-DOP goes with its own kind/,
    );
  });
});
