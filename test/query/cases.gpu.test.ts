// Answers that can be worked out by hand, from the CPU reference and from both tunings.
import { describe, expect, test } from 'vitest';
import { emptyVolume, fitBounds, packVolumes } from 'webgpu-broadphase/cpu';
import { createRandom } from '../../verify/scenes/random.js';
import { bumpyBall, obbAs, worldSide } from '../../verify/scenes/standard.js';
import { ENGINES } from '../helpers/gpu.js';
import { aabbs, cube, expectClose, obbs, spheres } from '../helpers/shapes.js';

const NONE = 0xffffffff;
const ray = (origin, direction, tMin = 0, tMax = Infinity) => [...origin, tMin, ...direction, tMax];
const floats = (...rows) => Float32Array.from(rows.flat());
const triangles = (...list) =>
  packVolumes(
    'triangle',
    list.map((corners) => corners.flat()),
  );
const points = (...list) => packVolumes('point', list);
const FLAT = [
  [0, 0, 0],
  [4, 0, 0],
  [0, 4, 0],
];
const UNIT_BOX = [0.5, 0.5, 0.5, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5];

describe.each(ENGINES)('$name', (engine) => {
  /** Each row is a ray and its distance. */
  async function expectDistances(volumes, rows, tolerance = 1e-4) {
    const { ids, distances } = await engine.castRays(volumes, floats(...rows.map(([given]) => given)));
    expect([...ids].map((id) => id !== NONE)).toEqual(rows.map(([, distance]) => distance < Infinity));
    expectClose(
      distances,
      rows.map(([, distance]) => distance),
      tolerance,
    );
  }

  test.each(['aabb', 'obb', 'dop26'])('rays against the unit cube as %s', async (kind) => {
    await expectDistances(packVolumes(kind, [obbAs(kind, UNIT_BOX)]), [
      [ray([-2, 0.5, 0.5], [1, 0, 0]), 2],
      [ray([-2, 0.5, 0.5], [4, -0, 0]), 0.5],
      [ray([-2, 0.5, 0.5], [-1, 0, 0]), Infinity],
      [ray([-2, 0.5, 0.5], [-1, 0, 0], -9), -3],
      // Along a face, along an edge, onto a corner, and just beside.
      [ray([-2, 1, 0.5], [1, 0, 0]), 2],
      [ray([3, 0, 1], [-1, 0, 0]), 2],
      [ray([2, 2, 2], [-1, -1, -1]), 1],
      [ray([-2, 1.001, 0.5], [1, 0, 0]), Infinity],
      // From inside, from a face outward, and ending on a face or short of it.
      [ray([0.5, 0.5, 0.5], [0, 0, 1], 0.25), 0.25],
      [ray([1, 0.5, 0.5], [1, 0, 0]), 0],
      [ray([-2, 0.5, 0.5], [1, 0, 0], 0, 2), 2],
      [ray([-2, 0.5, 0.5], [1, 0, 0], 0, 1.999), Infinity],
      // No direction, no length, and less than none.
      [ray([0.5, 0.5, 0.5], [0, 0, 0], 7), 7],
      [ray([1.5, 0.5, 0.5], [0, 0, 0]), Infinity],
      [ray([-2, 0.5, 0.5], [1, 0, 0], 2.5, 2.5), 2.5],
      [ray([0.5, 0.5, 0.5], [1, 0, 0], 0.2, 0.1), Infinity],
    ]);
  });

  test('rays meet the true shape, not its bounds', async () => {
    const throughCorner = ray([0.95, 0.95, -5], [0, 0, 1]);
    const diamond = [0, 0, 0, 0.5, 0.5, 0, -0.5, 0.5, 0, 0, 0, 1];
    const rows = (distance) => [
      [throughCorner, Infinity],
      [ray([5, 0.6, 0], [-1, 0, 0]), distance],
    ];
    await expectDistances(spheres([0, 0, 0, 1]), rows(4.2));
    await expectDistances(obbs(diamond), rows(4.6));
    await expectDistances(packVolumes('dop26', [obbAs('dop26', diamond)]), rows(4.6));
    await expectDistances(
      triangles([
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 0],
      ]),
      rows(4.6),
    );
    await expectDistances(points([1, 0.6, 0]), rows(4));
  });

  test('rays against endless boxes', async () => {
    const [ground, ceiling] = [
      [-Infinity, -Infinity, -Infinity, Infinity, 0, Infinity],
      [-Infinity, 9, -Infinity, Infinity, Infinity, Infinity],
    ];
    const crates = Array.from({ length: 9 }, (_, k) => [k, 3, 50, k + 1, 4, 51]);
    await expectDistances(
      aabbs(ground, ...crates, ceiling),
      [
        [ray([0, 2, 0], [1, -1, 0]), 2],
        [ray([0, 2, 0], [1, 0, 0]), Infinity],
        [ray([0, 2, 0], [1, 2 ** -60, 0]), 7 * 2 ** 60],
        [ray([1e30, 2, 0], [0, -1, 0]), 2],
        [ray([0, 0, 0], [1, 0, 0], 3), 3],
        [ray([0, -1, 0], [1, 0, 0], -(2 ** 100)), -(2 ** 100)],
      ],
      0,
    );
  });

  test('a triangle is hit from both sides and edge on, and says where', async () => {
    const rays = floats(
      ray([1, 2, 3], [0, 0, -1]),
      ray([1, 2, -3], [0, 0, 2]),
      ray([-3, 1, 0], [1, 0, 0]),
      ray([3, 3, 3], [0, 0, -1]),
    );
    const { ids, distances, barycentrics } = await engine.castRays(triangles(FLAT), rays);
    expect([[...ids], [...distances]]).toEqual([
      [0, 0, 0, NONE],
      [3, 1.5, 3, Infinity],
    ]);
    expectClose(barycentrics, [0.25, 0.5, 0.25, 0.5, 0, 0.25, 0, 0], 1e-5);
    const collapsed = triangles(
      [
        [0, 0, 0],
        [2, 2, 0],
        [1, 1, 0],
      ],
      [
        [5, 5, 5],
        [5, 5, 5],
        [5, 5, 5],
      ],
    );
    await expectDistances(collapsed, [
      [ray([1.5, 1.5, 2], [0, 0, -1]), 2],
      [ray([1.5, 1, 2], [0, 0, -1]), Infinity],
      [ray([5, 9, 5], [0, -1, 0]), 4],
    ]);
  });

  test('no ray from inside a closed mesh slips out at a vertex or an edge', async () => {
    const [ball, random] = [bumpyBall(900), createRandom(4)];
    const rays = Array.from({ length: 3600 }, (_, k) => {
      const origin = random.vector(-1, 1).map((part) => part + worldSide(900) / 2);
      const share = k % 2 ? 0 : random.between(0, 1);
      const at = 9 * (k >> 2) + 3 * (k % 3);
      const next = at - 3 * (k % 3) + 3 * ((k + 1) % 3);
      return ray(
        origin,
        origin.map((part, axis) => ball.data[at + axis] * (1 - share) + ball.data[next + axis] * share - part),
      );
    });
    expect(Math.max(...(await engine.castRays(ball, floats(...rays))).distances)).toBeLessThan(1.001);
  });

  test('of equal distances the lowest id wins', async () => {
    const first = async (volumes, given) => (await engine.castRays(volumes, floats(given))).ids[0];
    const nested = aabbs(
      emptyVolume('aabb'),
      ...Array.from({ length: 99 }, (_, k) => [-99 + k, -1 - (k % 7), 0, 1 + k, 1, 1 + (k % 5)]),
    );
    expect(await first(nested, ray([0, 0, -3], [0.01, 0.02, 1]))).toBe(1);
    expect(await first(nested, ray([0, 0, 0.5], [1, 0, 0]))).toBe(1);
    const halves = [
      FLAT,
      [
        [4, 4, 0],
        [0, 4, 0],
        [4, 0, 0],
      ],
    ];
    for (const quad of [halves, halves.toReversed()])
      expect(await first(triangles(...quad), ray([0, 1, 5], [0.75, 2.25, -5]))).toBe(0);
  });

  test('filters and groups hide volumes from a query', async () => {
    const row = aabbs(cube(1, 2), cube(3, 4), cube(5, 6));
    const options = {
      filters: Uint32Array.of(1, 0, 2, 0, 6, 0),
      groups: Uint32Array.of(7, 7, 0),
      masks: Uint32Array.of(7, 2, 4, 8, 7, 7),
      ignoreGroups: Uint32Array.of(0, 0, 0, 0, 7, 8),
    };
    const expected = [0, 1, 2, NONE, 2, 0];
    expect([
      ...(await engine.castRays(row, floats(...expected.map(() => ray([0, 0, 0], [1, 1, 1]))), options)).ids,
    ]).toEqual(expected);
    expect([...(await engine.findNearest(row, new Float32Array(18), { ...options, k: 1 })).ids]).toEqual(expected);
  });

  test('the nearest come in order, with ties by id, and spare places stay free', async () => {
    const cloud = points([0, 5, 0], [3, 4, 0], emptyVolume('point'), [0, 0, 1], [9, 0, 0]);
    const nearest = async (options) =>
      Object.values(await engine.findNearest(cloud, floats([0, 0, 0]), options)).map((each) => [...each]);
    expect(await nearest({ k: 5 })).toEqual([
      [3, 0, 1, 4, NONE],
      [1, 5, 5, 9, Infinity],
    ]);
    expect(await nearest({ k: 5, maxDistance: 5 })).toEqual([
      [3, 0, 1, NONE, NONE],
      [1, 5, 5, Infinity, Infinity],
    ]);
  });

  test.each([
    ['sphere', [0, 0, 0, 2], 3],
    ['aabb', [-Infinity, -1, -1, 0, 0, Infinity], 5],
    ['obb', [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 1], Math.sqrt(10)],
    ['dop26', obbAs('dop26', [0, 0, 0, 0.5, 0.5, 0, -0.5, 0.5, 0, 0, 0, 1]), Math.sqrt(18)],
    ['triangle', FLAT.flat(), 3 / Math.SQRT2],
  ])('the distance to a %s, which is 0 inside', async (kind, volume, distance) => {
    const { distances } = await engine.findNearest(packVolumes(kind, [volume]), floats([3, 4, 0], [0, 0, 0]), { k: 1 });
    expect([...distances]).toEqual([expect.closeTo(distance, 5), 0]);
  });

  test.each(['dop14', 'dop18', 'dop26'])(
    'a %s is as far as its faces, though the point is in its AABB',
    async (kind) => {
      const tips = [1, -1].flatMap((side) => [side, 0, 0, 0, side, 0, 0, 0, side]);
      const octahedron = fitBounds([Float32Array.from(tips)], { kind });
      const expected = kind === 'dop18' ? Math.sqrt(3) / 2 : 2 / Math.sqrt(3);
      const distanceWithin = async (maxDistance) =>
        (await engine.findNearest(octahedron, floats([1, 1, 1]), { k: 1, maxDistance })).distances[0];
      expect(await distanceWithin(Infinity)).toBeCloseTo(expected, 5);
      expect(await distanceWithin(expected + 1e-7)).toBeCloseTo(expected, 5);
      expect(await distanceWithin(expected - 1e-4)).toBe(Infinity);
      const { distances } = await engine.castRays(octahedron, floats([1, 1, 1, 0, -1, -1, -1, 9]));
      expect(distances[0] * Math.sqrt(3)).toBeCloseTo(expected, 4);
    },
  );

  test('a k-DOP may be endless, and its slabs may just fail to share a point', async () => {
    const slope = [...Array(9).fill(-Infinity), ...Array(9).fill(Infinity).with(3, 0)];
    const crooked = obbAs('dop18', [5, 0, 0, ...Array(9).fill(0)]).map((bound, k) => bound + (k % 9 === 3 ? 1e-6 : 0));
    const found = await engine.findNearest(packVolumes('dop18', [slope, crooked]), floats([2, 4, 0]), { k: 2 });
    expect([...found.distances]).toEqual([expect.closeTo(Math.sqrt(18), 5), expect.closeTo(5, 5)]);
  });

  test('points are neighbours within a true distance, and boxes select regions', async () => {
    const listsOf = ({ offsets, ids }) =>
      Array.from(offsets.subarray(1), (end, id) => [...ids.subarray(offsets[id], end)].sort());
    const cloud = points([0, 0, 0], [3, 4, 0], emptyVolume('point'), [4, 4, 0], [0, 0, 0]);
    expect(listsOf(await engine.findNeighbors(cloud, { margin: 5 }))).toEqual([[1, 4], [0, 3, 4], [], [1], [0, 1]]);
    for (const margin of [0, 1e-20])
      expect(listsOf(await engine.findNeighbors(cloud, { margin }))).toEqual([[4], [], [], [], [0]]);
    expect((await engine.findNeighbors(cloud, { margin: 1e30 })).ids).toHaveLength(12);
    const regions = aabbs(cube(-1, 3.5), emptyVolume('aabb'), [3, 4, 0, 9, 9, 0]);
    expect(listsOf(await engine.findNeighbors(regions, { against: cloud }))).toEqual([[0, 4], [], [1, 3]]);
  });

  // biome-ignore format: a case to a line
  test.each([
    ['crossing', true, [[1, 1, -1], [1, 1, 1], [9, 9, 0]]],
    ['coplanar and inside', true, [[1, 1, 0], [2, 1, 0], [1, 2, 0]]],
    ['coplanar and touching', true, [[2, 2, 0], [4, 4, 0], [5, 3, 0]]],
    ['coplanar and apart', false, [[2.01, 2.01, 0], [4, 4, 0], [5, 3, 0]]],
    ['a segment through the face', true, [[1, 1, -1], [1, 1, 1], [1, 1, 1]]],
    ['a segment past an edge', false, [[2.01, 2.01, -1], [2.01, 2.01, 1], [2.01, 2.01, 0]]],
    ['a point on an edge', true, [[2, 2, 0], [2, 2, 0], [2, 2, 0]]],
    ['a point in the plane', false, [[3, 3, 0], [3, 3, 0], [3, 3, 0]]],
  ])('two triangles, %s', async (_, overlap, other) => {
    for (const both of [
      [FLAT, other],
      [other, FLAT],
    ])
      expect([...(await engine.findPairs(triangles(...both)))]).toEqual(overlap ? [0, 1] : []);
  });

  test('nothing, or no queries, gives empty answers', async () => {
    const lengths = (answer) => Object.values(answer).map((array) => [...array]);
    expect(lengths(await engine.castRays(aabbs(), floats(ray([0, 0, 0], [1, 0, 0]))))).toEqual([[NONE], [Infinity]]);
    expect(lengths(await engine.castRays(aabbs(cube(0, 1)), floats()))).toEqual([[], []]);
    expect(lengths(await engine.findNearest(aabbs(), floats([0, 0, 0]), { k: 1 }))).toEqual([[NONE], [Infinity]]);
    expect(lengths(await engine.findNeighbors(aabbs()))).toEqual([[0], []]);
  });

  test('bad input is refused by name', async () => {
    const [box, good] = [aabbs(cube(0, 1)), ray([0, 0, 0], [1, 0, 0])];
    for (const at of [0, 3, 4, 7])
      await expect(engine.castRays(box, floats(good, good.with(at, NaN)))).rejects.toThrow(/the ray at index 1/);
    await expect(engine.castRays(box, floats(good.with(1, Infinity)))).rejects.toThrow(/the ray at index 0/);
    await expect(engine.castRays(aabbs(cube(0, 1), cube(0, NaN)), floats(good))).rejects.toThrow(
      /volumes: the volume at index 1/,
    );
    await expect(engine.castRays(box, floats(good.slice(2)))).rejects.toThrow(/rays has 6 numbers/);
    await expect(engine.castRays(box, floats(good), { masks: new Uint32Array(2) })).rejects.toThrow(
      /masks has 2 numbers, but 1 rays/,
    );
    await expect(engine.findNearest(box, floats([0, NaN, 0]), { k: 1 })).rejects.toThrow(/the point at index 0/);
    await expect(engine.findNearest(box, floats(), { k: 33 })).rejects.toThrow(/k is 33.*1 to 32/);
    await expect(engine.findNearest(box, floats(), { k: 1, maxDistance: -1 })).rejects.toThrow(/maxDistance is -1/);
    await expect(engine.findNeighbors(box, { against: aabbs(cube(NaN, 1)) })).rejects.toThrow(
      /against: the volume at index 0/,
    );
    for (const kind of ['point', 'triangle'])
      await expect(engine.fitBounds([], { kind })).rejects.toThrow(`kind is '${kind}', which cannot hold a mesh`);
  });
});
