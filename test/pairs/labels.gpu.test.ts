// Worlds, and elements that share a vertex.

import { describe, expect, inject, test, vi } from 'vitest';
import * as gpu from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { checkPairs, pairKeys } from '../../verify/checks/pairs.js';
import { checkHits, checkNearest, checkNeighbors } from '../../verify/checks/queries.js';
import { buffersLeftBy } from '../../verify/instruments/profile.js';
import { fetchDeforming } from '../../verify/scenes/deforming.js';
import { scenePoints, sceneRays, sceneVolumes, TUNINGS } from '../../verify/scenes/standard.js';
import { manyWorlds } from '../../verify/scenes/worlds.js';
import { needsData } from '../helpers/data.js';
import { device, ENGINES, frame, freshDevice, make, submit, upload } from '../helpers/gpu.js';

const { EVERY_WORLD } = gpu;
const copies = (count) => ({
  kind: 'aabb',
  data: Float32Array.from({ length: 6 * count }, (_, at) => Number(at % 6 > 2)),
});
const list = (...words) => Uint32Array.from(words);

describe.each(ENGINES)('on $name', (engine) => {
  test('only one world pairs, and EVERY_WORLD or no world is in all', async () => {
    const worlds = list(0, 2 ** 20 - 1, EVERY_WORLD, 0);
    expect([...(await engine.findPairs(copies(4), { worlds }))]).toEqual([0, 2, 0, 3, 1, 2, 2, 3]);
    expect([
      ...(await engine.findPairs(copies(1), { worlds: list(0), against: copies(4), againstWorlds: worlds })),
    ]).toEqual([0, 0, 0, 2, 0, 3]);
    expect(await engine.findPairs(copies(4), { worlds, against: copies(1) })).toHaveLength(8);
  });

  test('elements that share a vertex never pair, in one set or two', async () => {
    const faces = { indices: list(0, 1, 2, 2, 3, 4, 5, 6, 3), corners: 3 };
    expect([...(await engine.findPairs(copies(3), { elements: faces }))]).toEqual([0, 2]);
    const options = { elements: { indices: list(3, 9), corners: 1 }, against: copies(3), againstElements: faces };
    expect([...(await engine.findPairs(copies(2), options))]).toEqual([0, 0, 1, 0, 1, 1, 1, 2]);
  });

  test('a world past the limit and arrays of the wrong length are named', async () => {
    const refusal = (options) => expect(engine.findPairs(copies(2), options)).rejects;
    await refusal({ worlds: list(0, 2 ** 20) }).toThrow(/worlds\[1\] is 1048576/);
    await refusal({ worlds: list(0) }).toThrow(/worlds has 1 numbers/);
    await refusal({ againstWorlds: list(0) }).toThrow(/without against/);
    await refusal({ elements: { indices: list(0, 1), corners: 2 } }).toThrow(/elements.indices has 2 numbers/);
    await refusal({ against: copies(1), againstElements: list(0) }).toThrow(/againstElements is/);
  });
});

describe.each(TUNINGS)('%s tuning', (tuning) => {
  test.each([
    ['4,096 worlds of 30', 4096, 30, undefined],
    ['worlds with scattered ids', 1000, 20, (world) => (world * 104_729) % 2 ** 20],
    ['3 worlds of 700', 3, 700, undefined],
  ])('%s give the pairs that they would apart, in about as many visits', async (_, worldCount, bodies, idOf) => {
    const { together, apart, worlds } = manyWorlds(worldCount, bodies, idOf);
    const count = worlds.length;
    const finder = await make(gpu.createPairFinder, {
      kind: 'aabb',
      maxObjects: count,
      maxAgainst: 0,
      maxPairs: 2 ** 17,
      countVisits: true,
      tuning,
    });
    const expected = await frame(finder, { volumes: upload(apart.data), count });
    const found = await frame(finder, { volumes: upload(together.data), worlds: upload(worlds), count });
    expect(expected.pairs.length).toBeGreaterThan(count / 2);
    expect(pairKeys(found.pairs).join() === pairKeys(expected.pairs).join()).toBe(true);
    expect(found.visits.total).toBeLessThan(2 * expected.visits.total);
  });

  test('static sets, shared trees, neighbours, rays and nearest keep to their worlds', async () => {
    const { together, worlds } = manyWorlds(100, 30);
    const count = worlds.length;
    const set = { volumes: upload(together.data), worlds: upload(worlds), count };
    const others = worlds.toReversed();
    const queries = { ...set, worlds: upload(others) };
    const options = { worlds: others, against: together, againstWorlds: worlds };
    const sizes = { kind: 'aabb', maxObjects: count, maxPairs: 2 ** 16, tuning };

    const withStatic = await make(gpu.createPairFinder, { ...sizes, maxStatic: count });
    submit((encoder) => withStatic.setStatic(encoder, set));
    const { pairs, staticPairs } = await frame(withStatic, queries);
    checkPairs(pairs, together, { worlds: others });
    checkPairs(staticPairs, together, options);
    expect(staticPairs.length).toBeGreaterThan(count);

    const tree = await make(gpu.createTree, { kind: 'aabb', maxObjects: count, tuning });
    submit((encoder) => tree.encode(encoder, set));
    checkPairs(
      (await frame(await make(gpu.createPairFinder, sizes), { ...queries, against: tree })).pairs,
      together,
      options,
    );
    checkNeighbors(await gpu.findNeighbors(device, together, { worlds, tuning }), together, { worlds });

    const asked = { worlds, queryWorlds: others.subarray(0, 300), tuning };
    const nearest = { ...asked, k: 3 };
    const [rays, points] = [sceneRays(300, 6), scenePoints(300, 6)];
    checkHits(await gpu.castRays(device, together, rays, asked), together, rays, asked);
    checkNearest(await gpu.findNearest(device, together, points, nearest), together, points, nearest);
    expect(cpu.findNearest(together, points, nearest).ids).not.toEqual(cpu.findNearest(together, points, { k: 3 }).ids);
  });

  test.each([tuning === 'software' ? 'obb' : 'sphere', 'point'])(
    '%ss of which a third are in every world keep their groups and margin',
    async (kind) => {
      const count = 2501;
      const volumes = sceneVolumes(kind, 'mixed', count);
      const worlds = Uint32Array.from({ length: count }, (_, id) => (id % 3 === 0 ? EVERY_WORLD : id % 5));
      const options = { worlds, groups: worlds.map((_, id) => id % 4), margin: 2 };
      const against = { ...options, against: volumes, againstWorlds: worlds.toReversed() };
      expect(cpu.findPairs(volumes, options).length).toBeGreaterThan(count / 5);
      checkNeighbors(await gpu.findNeighbors(device, volumes, { ...options, tuning }), volumes, options);
      checkNeighbors(await gpu.findNeighbors(device, volumes, { ...against, tuning }), volumes, against);
    },
  );

  test('a static set and a tree may gain and lose their worlds, and count an invalid volume once', async () => {
    const { together, worlds } = manyWorlds(100, 30);
    const count = worlds.length;
    const broken = together.data.with(0, Number.NaN);
    const moving = { volumes: upload(together.data), worlds: upload(worlds), count };
    const sizes = { kind: 'aabb', maxObjects: count, maxPairs: 2 ** 18, tuning };
    const [withStatic, withTree] = [
      await make(gpu.createPairFinder, { ...sizes, maxStatic: count }),
      await make(gpu.createPairFinder, sizes),
    ];
    const tree = await make(gpu.createTree, { kind: 'aabb', maxObjects: count, tuning });
    for (const [given, live] of [
      [undefined, 900],
      [worlds, 0],
      [worlds, count],
      [undefined, 900],
    ]) {
      const set = { volumes: upload(broken), worlds: given && upload(given), count: upload(list(live)) };
      submit((encoder) => {
        withStatic.setStatic(encoder, set);
        tree.encode(encoder, set);
      });
      const against = { kind: 'aabb', data: together.data.slice(0, 6 * live).fill(-99, 0, 6) };
      const expected = pairKeys(
        cpu.findPairs(together, { worlds, against, againstWorlds: given?.subarray(0, live) }),
      ).join();
      const [{ staticPairs, invalid }, found] = [
        await frame(withStatic, moving),
        await frame(withTree, { ...moving, against: tree }),
      ];
      expect([staticPairs, found.pairs].map((pairs) => pairKeys(pairs).join() === expected)).toEqual([true, true]);
      expect([invalid, found.invalid]).toEqual([Math.min(live, 1), Math.min(live, 1)]);
    }
  });

  test.for([
    ['cloth-funnel', 7319, 33_770],
    ['armadillo-rollers', 2_032_004, 5_068_352],
    ['cloth-ball', 1_655_541, 5_197_332],
  ])('%s has exactly its candidates, and every listed pair', async ([name, vertexFaces, edgeEdges], context) => {
    needsData(context);
    const address = `/@fs${inject('dataFolder')}/ccd/${name}`;
    const { positions, nextPositions, vertices, edges, faces } = await fetchDeforming(address);
    const boxesOf = (elements) => gpu.fitElements(device, positions, elements, { kind: 'aabb', nextPositions, tuning });
    const firstEdge = vertices.indices.length;
    const firstFace = firstEdge + edges.indices.length / 2;
    const searches = [
      ['vf', vertexFaces, vertices, { against: await boxesOf(faces), againstElements: faces }, [0, firstFace]],
      ['ee', edgeEdges, edges, {}, [firstEdge, firstEdge]],
    ];
    for (const [file, count, elements, options, firstIds] of searches) {
      const pairs = await gpu.findPairs(device, await boxesOf(elements), { ...options, elements, tuning });
      expect(pairs.length / 2).toBe(count);
      const listed = (await (await fetch(`${address}-${file}.json`)).json()).flatMap((ids) =>
        ids.sort((a, b) => a - b).map((id, k) => id - firstIds[k]),
      );
      const missing = new Set(pairKeys(Uint32Array.from(listed)));
      expect(missing.size).toBeGreaterThan(0);
      for (let at = 0; at < pairs.length; at += 2) missing.delete(pairs[at] * 2 ** 26 + pairs[at + 1]);
      expect(missing.size).toBe(0);
    }
  });
});

test('a pass flags a world past the limit, takes 16-bit indices, and keeps no room for pairs that share a vertex', async () => {
  const finder = await make(gpu.createPairFinder, { kind: 'aabb', maxObjects: 3, maxPairs: 1 });
  const set = { volumes: upload(copies(3).data), count: 3 };
  await expect(frame(finder, { ...set, worlds: upload(list(0, 2 ** 20, 1)) })).rejects.toThrow(/world must be below/);
  expect((await finder.readStatus()).flags).toBe(gpu.StatusFlag.BAD_INDEX);
  const elements = { indices: upload(Uint16Array.of(0, 1, 2, 2, 3, 4, 5, 6, 3)), corners: 3, indexFormat: 'uint16' };
  expect([...(await frame(finder, { ...set, elements })).pairs]).toEqual([0, 2]);
});

test('a finder makes nothing for worlds until it is given some', async () => {
  const own = await freshDevice();
  const modules = vi.spyOn(own, 'createShaderModule');
  const compiled = () =>
    modules.mock.calls.filter(([{ code }]) => code.includes('fn rankOf') || code.includes('fn shareAWorld')).length;
  const volumes = { buffer: own.createBuffer({ size: 48, usage: GPUBufferUsage.STORAGE }) };
  const { result: finder, buffers } = await buffersLeftBy(own, () =>
    gpu.createPairFinder(own, { kind: 'aabb', maxObjects: 2, maxAgainst: 0, maxPairs: 1 }),
  );
  finder.encode(own.createCommandEncoder(), { volumes, count: 2 });
  expect([compiled(), buffers.filter(({ label }) => label.endsWith('labels')).length]).toEqual([0, 0]);
  finder.encode(own.createCommandEncoder(), { volumes, count: 2, worlds: volumes });
  expect(compiled()).toBe(2);
});
