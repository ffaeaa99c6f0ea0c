import { describe, expect, test } from 'vitest';
import { CapacityError, createPairFinder, findPairs, StatusFlag } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { boxIntersectPairs } from '../../bench/peers/box-intersect.js';
import { gridPairs } from '../../bench/peers/grid.js';
import { countOf, expectSame } from '../../verify/checks/common.js';
import { checkPairs, pairKeys } from '../../verify/checks/pairs.js';
import { buffersLeftBy, profile } from '../../verify/instruments/profile.js';
import { createRandom } from '../../verify/scenes/random.js';
import { ALL_KINDS, SCENES, sceneBoxes, sceneVolumes, TUNINGS } from '../../verify/scenes/standard.js';
import { BOUNDARY_SIZES, device, frame, make, submit, upload, wordsOf } from '../helpers/gpu.js';
import { aabbs, cube } from '../helpers/shapes.js';

const boxesAt = (count, corner) => ({
  kind: 'aabb',
  data: Float32Array.from(
    Array.from({ length: count }, (_, k) => corner(k)).flatMap((lo) => [...lo, ...lo.map((part) => part + 1)]),
  ),
});

describe.each(TUNINGS)('the pair finder, tuned for %s', (tuning) => {
  test('agrees at every size, in one finder, with the count on the host and on the GPU', async () => {
    const finder = await make(createPairFinder, { kind: 'aabb', maxObjects: 4200, maxPairs: 20_000, tuning });
    for (const count of [4097, 4096, 4095, ...BOUNDARY_SIZES.toReversed()]) {
      const boxes = sceneBoxes('mixed', count, count);
      const volumes = upload(Float32Array.from({ length: 6 * 4200 }, (_, at) => boxes.data[at] ?? 1));
      const expected = cpu.findPairs(boxes);
      for (const given of [count, upload(Uint32Array.of(count))]) {
        expect(pairKeys((await frame(finder, { volumes, count: given })).pairs), `${count} boxes`).toEqual(
          pairKeys(expected),
        );
      }
    }
  });

  test.each(ALL_KINDS)('agrees on %s scenes', async (kind) => {
    for (const [scene, count] of [
      ['uniform', 65],
      ['mixed', 2500],
      ['clustered', 2100],
    ]) {
      const volumes = sceneVolumes(kind, scene, count);
      const margin = kind === 'point' ? 1 : 0;
      const pairs = await findPairs(device, volumes, { margin, tuning });
      checkPairs(pairs, volumes, { margin });
      expect(pairs.length).toBeGreaterThan(0);
      expect(pairKeys(pairs)).toEqual(
        Float64Array.from({ length: pairs.length / 2 }, (_, k) => pairs[2 * k] * 2 ** 26 + pairs[2 * k + 1]),
      );
    }
  });

  const solids = ['sphere', 'aabb', 'obb'];
  test.each([...solids.flatMap((a) => solids.map((b) => [a, b])), ['dop18', 'dop18']])(
    'agrees on %s against %s, with every option',
    async (kind, other) => {
      const random = createRandom(3);
      const tags = (length) => Uint32Array.from({ length }, () => random.below(8));
      const [volumes, against] = [sceneVolumes(kind, 'uniform', 2200, 1), sceneVolumes(other, 'mixed', 2300, 2)];
      const options = {
        against,
        filters: tags(4400),
        againstFilters: tags(4600),
        groups: tags(2200),
        againstGroups: tags(2300),
        margin: 0.125,
      };
      const pairs = await findPairs(device, volumes, { ...options, tuning });
      checkPairs(pairs, volumes, options);
      expect(pairs.length).toBeGreaterThan(1000);
    },
  );

  test.each(SCENES)('agrees with box-intersect on a large %s scene, in the same order every time', async (scene) => {
    const boxes = sceneBoxes(scene, 70_000);
    const finder = await make(createPairFinder, { kind: 'aabb', maxObjects: 70_000, maxPairs: 300_000, tuning });
    const inputs = { volumes: upload(boxes.data), count: 70_000 };
    const { pairs } = await frame(finder, inputs);
    expectSame('The finder', pairKeys(pairs), pairKeys(boxIntersectPairs(boxes)()));
    await frame(finder, { ...inputs, count: 30_000 });
    expectSame('The finder', (await frame(finder, inputs)).pairs, pairs);
  });

  const random = createRandom(4);
  const shuffled = (k) => (k * 7919) % 200_000;
  test.each([
    ['one line', (k) => [2 * shuffled(k), 0, 0]],
    ['one diagonal', (k) => [2 * shuffled(k), 2 * shuffled(k), 2 * shuffled(k)]],
    ['one plane', () => [random.between(0, 900), 0, random.between(0, 900)]],
    ['a cube with 5% far outliers', () => random.vector(0, random.chance(0.05) ? 1e7 : 120)],
    ['a small cube inside a vast one', (k) => random.vector(0, k % 2 ? 1e7 : 95)],
  ])('keeps walks short when the objects fill %s', async (_, corner) => {
    const finder = await make(createPairFinder, {
      kind: 'aabb',
      maxObjects: 200_000,
      maxPairs: 400_000,
      countVisits: true,
      tuning,
    });
    // Every hundredth box lies on its successor, so that even the sparse scenes have pairs to find.
    const boxes = boxesAt(200_000, corner);
    for (let id = 0; id < 200_000; id += 100) boxes.data.copyWithin(6 * id + 6, 6 * id, 6 * id + 6);
    const { pairs, visits } = await frame(finder, { volumes: upload(boxes.data), count: 200_000 });
    expect(pairs.length / 2).toBeGreaterThanOrEqual(2000);
    expectSame('The finder', pairKeys(pairs), pairKeys(gridPairs(boxes)));
    expect(visits.total / 200_000).toBeGreaterThan(0.1);
    expect(visits.total / 200_000).toBeLessThan(tuning === 'software' ? 10 : 35);
  });

  test('refuses 200,000 boxes at one point, unless a group rules their pairs out', async () => {
    const heap = boxesAt(200_000, () => [0, 0, 0]);
    const error = await findPairs(device, heap, { tuning }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CapacityError);
    expect(error.needed).toBeGreaterThan(device.limits.maxBufferSize / 8);
    expect(error.needed).toBeLessThan(1e8);
    expect(await findPairs(device, heap, { groups: new Uint32Array(200_000).fill(3), tuning })).toHaveLength(0);
  });

  test('keeps a static tree until told that it changed', async () => {
    const finder = await make(createPairFinder, {
      kind: 'sphere',
      againstKind: 'obb',
      maxObjects: 3000,
      maxStatic: 5000,
      maxPairs: 20_000,
      tuning,
    });
    for (const staticCount of [5000, 3, 0]) {
      const against = sceneVolumes('obb', 'mixed', staticCount);
      const againstGroups = Uint32Array.from({ length: staticCount }, (_, id) => id % 2);
      submit((encoder) =>
        finder.setStatic(encoder, { volumes: upload(against.data), count: staticCount, groups: upload(againstGroups) }),
      );
      for (const count of [3000, 100, 0]) {
        const [moving, groups] = [
          sceneVolumes('sphere', 'uniform', count, count),
          Uint32Array.from({ length: count }, (_, id) => id % 3),
        ];
        const { pairs, staticPairs } = await frame(finder, {
          volumes: upload(moving.data),
          count,
          groups: upload(groups),
        });
        checkPairs(pairs, moving, { groups });
        checkPairs(staticPairs, moving, { against, groups, againstGroups });
        expect((await finder.readStatus()).staticWritten).toBe(staticPairs.length / 2);
      }
    }
  });
});

test.each(['aabb', 'sphere', 'triangle'])("a static set of kind %s outlives its inputs' buffers", async (kind) => {
  const count = 300;
  const finder = await make(createPairFinder, { kind, maxObjects: count, maxStatic: count, maxPairs: count ** 2 });
  const against = sceneVolumes(kind, 'mixed', count);
  const groups = Uint32Array.from({ length: count }, (_, id) => id % 3);
  const inputs = { volumes: upload(against.data), count: upload(Uint32Array.of(count)), groups: upload(groups) };
  submit((encoder) => finder.setStatic(encoder, inputs));
  const expectRightPairs = async () => {
    const { staticPairs } = await frame(finder, { volumes: upload(against.data), count, groups: upload(groups) });
    expect(staticPairs.length).toBeGreaterThan(0);
    checkPairs(staticPairs, against, { against, groups, againstGroups: groups });
  };
  for (const { buffer } of Object.values(inputs)) device.queue.writeBuffer(buffer, 0, new Uint8Array(buffer.size));
  await expectRightPairs();
  for (const { buffer } of Object.values(inputs)) buffer.destroy();
  await expectRightPairs();
});

test('a static set that is missing, invalid or too crowded is reported', async () => {
  const finder = await make(createPairFinder, {
    kind: 'aabb',
    maxObjects: 1,
    maxStatic: 3,
    maxPairs: 5,
    maxStaticPairs: 1,
  });
  const moving = { volumes: upload(aabbs(cube(0, 1)).data), count: 1 };
  const fixed = { volumes: upload(aabbs(cube(0, 1), cube(0, NaN), cube(0, 2)).data), count: 3 };
  expect(() => frame(finder, moving)).toThrow(/call setStatic/);
  finder.setStatic(device.createCommandEncoder(), fixed);
  await expect(frame(finder, moving)).rejects.toThrow(/setStatic\(\) had not run/);
  submit((encoder) => finder.setStatic(encoder, fixed));
  await expect(frame(finder, moving)).rejects.toMatchObject({
    needed: 2,
    message: expect.stringContaining('maxStaticPairs'),
  });
  submit((encoder) => finder.setStatic(encoder, { ...fixed, count: 2 }));
  expect(await frame(finder, moving)).toMatchObject({ staticPairs: Uint32Array.of(0, 0), invalid: 1 });
});

test('leaves dispatch arguments that cover every pair, folded into rows when long', async () => {
  const finder = await make(createPairFinder, { kind: 'aabb', maxObjects: 400, maxPairs: 80_000, dispatchSize: 1 });
  const volumes = upload(boxesAt(400, () => [0, 0, 0]).data);
  for (const [count, expected] of [
    [400, [39_900, 2, 1]],
    [10, [45, 1, 1]],
    [0, [0, 1, 1]],
  ]) {
    await frame(finder, { volumes, count });
    expect(await wordsOf(finder.dispatchArgs, 3)).toEqual(expected);
  }
});

test('an overflow in an early encode is kept until it has been read', async () => {
  const finder = await make(createPairFinder, { kind: 'aabb', maxObjects: 10, maxPairs: 5 });
  const volumes = upload(boxesAt(10, () => [0, 0, 0]).data);
  submit((encoder) => {
    for (const count of [10, 2]) finder.encode(encoder, { volumes, count });
  });
  expect(await wordsOf(finder.status, 4)).toEqual([1, 45, 0, StatusFlag.OVERFLOW]);
  finder.encode(device.createCommandEncoder(), { volumes, count: 2 });
  await expect(finder.read()).rejects.toThrow(/has not run/);
  await expect(frame(finder, { volumes, count: 2 })).rejects.toMatchObject({ needed: 45 });
  expect([...(await frame(finder, { volumes, count: 2 })).pairs]).toEqual([0, 1]);
  expect(await finder.readStatus()).toMatchObject({ written: 1, needed: 1, flags: 0 });
});

test('an encode whose slot a different one took does nothing, and says so', async () => {
  const finder = await make(createPairFinder, { kind: 'aabb', maxObjects: 5000, maxPairs: 5000, maxEncodes: 1 });
  const boxes = sceneBoxes('uniform', 5000);
  const [volumes, held] = [upload(boxes.data), device.createCommandEncoder()];
  finder.encode(held, { volumes, count: 5000 });
  await frame(finder, { volumes, count: 10 });
  device.queue.submit([held.finish()]);
  expect(await finder.readStatus()).toMatchObject({ written: 0, flags: StatusFlag.INPUTS_OVERWRITTEN });
  checkPairs((await frame(finder, { volumes, count: 5000 })).pairs, boxes);
});

test('a huge box among few queries does not leave all its pairs to one thread', async () => {
  const [queries, against] = [
    aabbs(cube(0, 5), ...Array(49).fill(cube(9, 10)), cube(-99, 999)),
    sceneBoxes('uniform', 200_000),
  ];
  const options = {
    kind: 'aabb',
    maxObjects: 51,
    maxAgainst: 200_000,
    maxPairs: 210_000,
    countVisits: true,
    tuning: 'hardware',
  };
  const inputs = { volumes: upload(queries.data), count: 51, against: upload(against.data), againstCount: 200_000 };
  const { pairs, visits } = await frame(await make(createPairFinder, options), inputs);
  checkPairs(pairs, queries, { against });
  expect(visits.longest).toBeLessThan(2500);
});

test('the hardware tuning takes few dispatches', async () => {
  for (const [count, most] of [
    [1000, 6],
    [10_000, 16],
    [100_000, 24],
    [1_000_000, 32],
  ]) {
    const finder = await make(createPairFinder, {
      kind: 'aabb',
      maxObjects: count,
      maxPairs: count,
      tuning: 'hardware',
    });
    const volumes = upload(sceneBoxes('uniform', count).data);
    expect((await profile(device, (encoder) => finder.encode(encoder, { volumes, count }))).length).toBeLessThanOrEqual(
      most,
    );
  }
});

test('takes 4,000,000 boxes within default limits, at 128 bytes each and 32 a pair', async () => {
  const count = 4_000_000;
  const data = new Float32Array(6 * count);
  for (let id = 0; id < count; id++) {
    const [x, y, z] = [2 * (id % 200), 2 * (Math.floor(id / 200) % 200), 2 * Math.floor(id / 40_000)];
    data.set([x, y, z, x + (id % 1_000_000 === 0 ? 2 : 1), y + 1, z + 1], 6 * id);
  }
  const volumes = upload(data);
  const { result, bytes } = await buffersLeftBy(device, async () =>
    frame(await make(createPairFinder, { kind: 'aabb', maxObjects: count, maxPairs: 100_000 }), {
      volumes,
      count: countOf({ kind: 'aabb', data }),
    }),
  );
  expect(pairKeys(result.pairs)).toEqual(pairKeys([0, 1e6, 2e6, 3e6].flatMap((id) => [id, id + 1])));
  expect(bytes).toBeLessThanOrEqual(128 * count + 32 * 100_000);
});
