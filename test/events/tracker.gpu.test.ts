import { describe, expect, test } from 'vitest';
import { CapacityError, createPairFinder, createPairTracker, StatusFlag } from 'webgpu-broadphase';
import { findPairs, pairEvents } from 'webgpu-broadphase/cpu';
import { createRandom } from '../../verify/scenes/random.js';
import { sceneBoxes, TUNINGS } from '../../verify/scenes/standard.js';
import { device, frame, make, submit, upload, wordsOf } from '../helpers/gpu.js';

const NONE = new Uint32Array(0);
const ROW = (...starts) => Float32Array.from(starts.flatMap((x) => [x, 0, 0, x + 1, 1, 1]));
/** A list of pairs as a finder would leave it. */
const listed = (pairs) => ({
  pairs: upload(Uint32Array.of(...pairs, 0, 0)),
  status: upload(Uint32Array.of(pairs.length / 2, 0, 0, 0, 0, 0, 0, 0)),
});

test('the reference lists what only one side has, ascending', () => {
  expect(pairEvents(Uint32Array.of(10, 11, 2, 3, 1, 5), Uint32Array.of(2, 3, 9, 20, 9, 100))).toEqual({
    began: Uint32Array.of(9, 20, 9, 100),
    ended: Uint32Array.of(1, 5, 10, 11),
  });
});

describe.each(TUNINGS)('%s tuning', (tuning) => {
  async function create(maxObjects, maxPairs, more) {
    const finder = await make(createPairFinder, { kind: 'aabb', maxObjects, maxPairs, tuning, ...more });
    const tracker = await make(createPairTracker, { maxPairs, tuning });
    const search = (encoder, data) => finder.encode(encoder, { volumes: upload(data), count: data.length / 6 });
    const track = (encoder) => tracker.encode(encoder, { pairs: finder.pairs, status: finder.status });
    const step = (data) => submit((encoder) => [search(encoder, data), track(encoder)]);
    return { finder, tracker, search, track, step };
  }

  test('events follow moving and removed objects, with substeps between', async () => {
    const { tracker, search, track } = await create(3000, 5000);
    const random = createRandom(1);
    let { data } = sceneBoxes('uniform', 3000);
    let known = NONE;
    for (const count of [3000, 3000, 1700, 0, 3000]) {
      submit((encoder) => {
        for (let substep = 0; substep < 2; substep++) {
          const shifts = Array.from({ length: 3000 }, () => random.between(-0.1, 0.1));
          data = data.map((value, at) => value + shifts[Math.floor(at / 6)]);
          search(encoder, data.subarray(0, 6 * count));
        }
        track(encoder);
      });
      const pairs = findPairs({ kind: 'aabb', data: data.subarray(0, 6 * count) });
      const expected = pairEvents(known, pairs);
      expect(expected.began.length + expected.ended.length).toBeGreaterThan(100);
      expect(await tracker.read()).toEqual(expected);
      known = pairs;
    }
    submit(track);
    expect(await tracker.read()).toEqual({ began: NONE, ended: NONE });
  });

  test('an overflow is flagged and changes nothing, and the next good encode recovers with no read of the finder', async () => {
    const { tracker, step } = await create(4, 2);
    step(ROW(0, 0.5, 5, 9));
    expect([...(await tracker.read()).began]).toEqual([0, 1]);
    step(ROW(0, 0, 0, 0));
    expect([...(await wordsOf(tracker.beganCount, 1)), ...(await wordsOf(tracker.endedDispatchArgs, 1))]).toEqual([
      0, 0,
    ]);
    await expect(tracker.read()).rejects.toThrow(/overflowed or failed/);
    step(ROW(0, 0, 0, 0));
    step(ROW(0, 3, 8.5, 9));
    expect(await tracker.read()).toEqual({ began: Uint32Array.of(2, 3), ended: Uint32Array.of(0, 1) });
    expect([...(await wordsOf(tracker.endedDispatchArgs, 3)), ...(await wordsOf(tracker.ended, 2))]).toEqual([
      1, 1, 1, 0, 1,
    ]);
    step(ROW(0, 0, 0, 0));
    expect((await tracker.readStatus()).flags).toBe(StatusFlag.BAD_INPUT);
  });

  test('an encode that is never submitted loses nothing', async () => {
    const { tracker, step, track } = await create(4, 2);
    step(ROW(0, 0.5));
    track(device.createCommandEncoder());
    step(ROW(0, 7));
    expect(await tracker.read()).toEqual({ began: NONE, ended: Uint32Array.of(0, 1) });
  });

  test('static pairs are tracked by their own count and flag', async () => {
    const { finder, tracker, search } = await create(3, 2, { maxStatic: 1 });
    submit((encoder) => {
      finder.setStatic(encoder, { volumes: upload(ROW(1.2)), count: 1 });
      search(encoder, ROW(0, 0.1, 0.5));
    });
    const { pairs, staticPairs, status } = finder;
    expect([...(await frame(tracker, { pairs: staticPairs, status })).began]).toEqual([2, 0]);
    const copy = upload(Uint32Array.from(await wordsOf(staticPairs, 4)));
    for (const same of [staticPairs, copy])
      expect(await frame(tracker, { pairs: same, status, static: true })).toEqual({ began: NONE, ended: NONE });

    expect(() => frame(tracker, { pairs, status, static: true })).toThrow(
      /static is true, but pairs is a finder's pairs/,
    );
    expect(() => frame(tracker, { pairs: staticPairs, status, static: false })).toThrow(/static is false/);
    expect(() => frame(tracker, { pairs: staticPairs, status: tracker.status })).toThrow(/both from one finder/);
    expect(() => frame(tracker, finder)).toThrow(/use a tracker for each/);
  });

  test('long lists with wide ids and one crowded row are sorted and compared', async () => {
    const tracker = await make(createPairTracker, { maxPairs: 200_000, tuning });
    const random = createRandom(2);
    const all = Array.from({ length: 150_000 }, (_, k) => [
      k % 3 === 0 ? 7 : random.below(2 ** 24),
      (k * 104_729) % 2 ** 24,
    ]);
    let known = NONE;
    for (const share of [0.9, 0.02]) {
      const pairs = Uint32Array.from(all.filter(() => random.chance(share)).flat());
      const found = await frame(tracker, {
        pairs: upload(pairs),
        status: upload(Uint32Array.of(pairs.length / 2, 0, 0, 0, 0, 0, 0, 0)),
      });
      const expected = pairEvents(known, pairs);
      for (const side of ['began', 'ended']) expect(found[side].join() === expected[side].join(), side).toBe(true);
      known = pairs;
    }
  });

  test('more pairs than its room, and an id past its limit, are refused and lose nothing', async () => {
    const tracker = await make(createPairTracker, { maxPairs: 2, tuning });
    await frame(tracker, listed([1, 2]));
    await expect(frame(tracker, listed([1, 2, 3, 4, 5, 6]))).rejects.toEqual(
      expect.objectContaining({ constructor: CapacityError, needed: 3 }),
    );
    await expect(frame(tracker, listed([1, 2 ** 24]))).rejects.toThrow(/ids below 16777216/);
    expect(await frame(tracker, listed([3, 4]))).toEqual({ began: Uint32Array.of(3, 4), ended: Uint32Array.of(1, 2) });
    expect(() => tracker.encode(device.createCommandEncoder(), { pairs: upload(NONE) })).toThrow(/status is undefined/);
  });
});
