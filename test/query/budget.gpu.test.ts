// No query keeps a thread or a submit going for long. Costs are judged by counted steps.
import { describe, expect, onTestFinished, test } from 'vitest';
import * as gpu from 'webgpu-broadphase';
import { THREAD_STEPS, TUNING_TABLES } from '../../src/gpu/tuning.js';
import { MOST_IN_A_QUERY } from '../../src/query/budget.js';
import { countOf } from '../../verify/checks/common.js';
import { checkHits, checkNearest } from '../../verify/checks/queries.js';
import { submit, upload } from '../../verify/device.js';
import { raysPastSheets, sheets, shell } from '../../verify/scenes/costly-queries.js';
import { scenePoints, TUNINGS } from '../../verify/scenes/standard.js';
import { counting, turnsOf } from '../helpers/counting.js';

const { OVER_BUDGET } = gpu.StatusFlag;

/** Casts rays in a pass, and counts its turns. */
async function castInPass(volumes, rays, options) {
  const [maxObjects, count] = [countOf(volumes), rays.length / 8];
  const tree = await gpu.createTree(counting, { kind: volumes.kind, maxObjects, tuning: options.tuning });
  const caster = await gpu.createRayCaster(counting, { kind: volumes.kind, maxRays: count, ...options });
  const spans = [volumes.data, rays].map((data) => upload(counting, data));
  onTestFinished(() => {
    for (const owned of [tree, caster, ...spans.map(({ buffer }) => buffer)]) owned.destroy();
  });
  const turns = await turnsOf(async () => {
    submit(counting, (encoder) => {
      tree.encode(encoder, { volumes: spans[0], count: maxObjects });
      caster.encode(encoder, { tree, rays: spans[1], count });
    });
    return caster.readStatus();
  });
  return { ...turns, flags: turns.result.flags, caster };
}

describe.each(TUNINGS)('tuned for %s', (tuning) => {
  test('one call answers a ray through all of 400,000 triangles, a short way in each submit', async () => {
    const [volumes, ray] = [sheets(400_000), raysPastSheets(1)];
    const { result, longest, total } = await turnsOf(() => gpu.castRays(counting, volumes, ray, { tuning }));
    checkHits(result, volumes, ray);
    expect(result.ids[0]).toBe(399_999);
    expect(total).toBeGreaterThan(400_000);
    expect(longest).toBeLessThan(3 * THREAD_STEPS);
  });

  test('a walk that pauses keeps its hits so far, and meets no volume twice', async () => {
    const [volumes, points] = [shell(100_000), scenePoints(5, 0.01)];
    const { result, longest, submits } = await turnsOf(() =>
      gpu.findNearest(counting, volumes, points, { k: 5, tuning }),
    );
    checkNearest(result, volumes, points, { k: 5 });
    expect(submits.length).toBeGreaterThan(2);
    expect(longest).toBeLessThan(3 * THREAD_STEPS);

    // A slanted triangle is met first, and hit only after most sheets.
    const [stack, rays] = [sheets(100_000), raysPastSheets(5)];
    stack.data.set([0, 0, -0.5, 3, 0, 1.5, 0, 3, 1.5], 9 * 7);
    const hits = await gpu.castRays(counting, stack, rays, { tuning });
    checkHits(hits, stack, rays);
    expect([...hits.ids]).toEqual([7, 7, 7, 7, 7]);
  });

  test('rays in one world and in every world pause side by side', async () => {
    const [volumes, rays] = [sheets(100_000), raysPastSheets(3)];
    const worlds = Uint32Array.from({ length: 100_000 }, (_, id) => id % 2);
    const options = { worlds, queryWorlds: Uint32Array.of(0, gpu.EVERY_WORLD, 1), tuning };
    const { result, submits } = await turnsOf(() => gpu.castRays(counting, volumes, rays, options));
    expect([...result.ids]).toEqual([gpu.FREE_SLOT, 99_999, 99_999]);
    expect(submits.length).toBeGreaterThan(2);
  });

  test('a pass stops one long ray, unless maxVisits allows it', async () => {
    const [volumes, ray] = [sheets(200_000), raysPastSheets(1)];
    const stopped = await castInPass(volumes, ray, { tuning });
    expect(stopped.flags).toBe(OVER_BUDGET);
    expect(stopped.longest).toBeLessThan(1.5 * MOST_IN_A_QUERY);
    await expect(stopped.caster.read()).rejects.toThrow(/one query more than 131072.*raise maxVisits/);
    const allowed = await castInPass(volumes, ray, { tuning, maxVisits: 400_000 });
    checkHits(await allowed.caster.read(), volumes, ray);
  });

  test('once a pass is over its budget, the rays that are left do not start', async () => {
    const { flags, total } = await castInPass(sheets(2000), raysPastSheets(20_000), { tuning, maxVisits: 1e5 });
    expect(flags).toBe(OVER_BUDGET);
    expect(total).toBeLessThan(20 * 20_000);
  });
});

describe('tuned for software, where a submit holds less,', () => {
  const tuning = 'software';

  test('one call spreads many long rays over submits, and counts maxVisits over all of them', async () => {
    const [volumes, rays] = [sheets(3000), raysPastSheets(6000)];
    const { result, submits } = await turnsOf(() => gpu.castRays(counting, volumes, rays, { tuning }));
    expect(new Set(result.ids)).toEqual(new Set([2999]));
    expect(submits.length).toBeGreaterThan(1);
    for (const { total } of submits) expect(total).toBeLessThan(3 * TUNING_TABLES.software.submitSteps);
    await expect(
      gpu.castRays(counting, sheets(100_000), raysPastSheets(1), { tuning, maxVisits: 1e5 }),
    ).rejects.toThrow(/maxVisits/);
  });

  test('one call takes many short rays in batches, and names the first invalid one of all', async () => {
    const [volumes, rays] = [sheets(3), raysPastSheets(140_000)];
    const { result, submits } = await turnsOf(() => gpu.castRays(counting, volumes, rays, { tuning }));
    expect([new Set(result.ids), submits.length]).toEqual([new Set([2]), 3]);
    for (let ray = 77; ray < 140_000; ray += 9000) rays[8 * ray + 5] = Number.NaN;
    await expect(gpu.castRays(counting, volumes, rays, { tuning })).rejects.toThrow(/index 77 is invalid/);
  });

  test('a pass soon gives up on a million rays that each visit 8,000 nodes and leaves', async () => {
    const { flags, total } = await castInPass(sheets(5400), raysPastSheets(1e6), { tuning });
    expect(flags).toBe(OVER_BUDGET);
    expect(total).toBeLessThan(2 ** 25);
  });

  test('a pass answers many rays of which a few are long, and counts an invalid one once', async () => {
    const rays = raysPastSheets(70_000);
    for (let ray = 0; ray < 70_000; ray++) {
      if (ray % 128 !== 0) rays[8 * ray] = 5;
      if (ray % 2 === 1) rays[8 * ray + 5] = Number.NaN;
    }
    const { ids, invalid } = await (await castInPass(sheets(3000), rays, { tuning })).caster.read();
    expect(invalid).toBe(35_000);
    expect(ids.every((id, ray) => id === (ray % 128 === 0 ? 2999 : gpu.FREE_SLOT))).toBe(true);
  });
});

test('a walk that meets no bucket for long is paused all the same', async () => {
  // Points in one place keep their order. The filters rule out each bucket, by its group or its category, but no branch.
  const count = 400_000;
  const volumes = { kind: 'point', data: new Float32Array(3 * count) };
  const groups = Uint32Array.from({ length: count }, (_, id) => (id < count - 1 ? (id >> 2) % 2 : 2));
  const filters = Uint32Array.from({ length: 2 * count }, (_, at) => (groups[at >> 1] === 0 ? 2 : 1));
  const options = { k: 1, groups, filters, masks: Uint32Array.of(1), ignoreGroups: Uint32Array.of(1) };
  const { result, longest, total } = await turnsOf(() =>
    gpu.findNearest(counting, volumes, Float32Array.of(1, 1, 1), options),
  );
  expect(result.ids[0]).toBe(count - 1);
  expect(total).toBeGreaterThan(count / 4);
  expect(longest).toBeLessThan(3 * THREAD_STEPS);
});
