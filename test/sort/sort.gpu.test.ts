import { describe, expect, test } from 'vitest';
import { countUpTo, createCounter } from '../../src/gpu/count.js';
import { createScan } from '../../src/sort/scan.js';
import { createSort } from '../../src/sort/sort.js';
import { download } from '../../verify/device.js';
import { createRandom } from '../../verify/scenes/random.js';
import { runInnerPass, SETUPS } from '../helpers/inner-pass.js';
import readSumsSource from './read-sums.kernel.wgsl';

const random = createRandom(1);
const firstDifference = (found, expected) => expected.findIndex((value, at) => value !== found[at]);

/** The count as a number, or written on the GPU in a pass with room for `capacity`. */
function counter(pass, count, capacity) {
  if (capacity === count) return () => countUpTo(count);
  const [bindCounted, buffer] = [
    createCounter(pass, 'capacity', capacity),
    pass.memory.filled('count', Uint32Array.of(count)),
  ];
  return (commands) => bindCounted(commands, 'count', { buffer }, []).count;
}

describe.each(SETUPS)('tuned for $name', (setup) => {
  const wordsIn = async (buffer) => new Uint32Array(await download(setup.device, { buffer }));

  // Past 2²⁰ values, the totals of the tiles' totals come into play.
  test.each([
    [1, 1],
    [1023, 1023],
    [1024, 1024],
    [32_767, 32_767],
    [32_768, 32_768],
    [3_200_000, 3_200_000],
    [1, 2_200_000],
    [2048, 2_200_000],
    [2_100_000, 2_200_000],
  ])('the scan sums %i values, with room for %i', async (count, capacity) => {
    const values = Uint32Array.from({ length: capacity + 1 }, () => random.below(1000));
    const answers = await runInnerPass(setup, (pass) => {
      const [scan, countOf] = [createScan(pass, 'sums', capacity, 'capacity', 3), counter(pass, count, capacity)];
      const answers = pass.memory.storage('answers', 4 * (count + 1));
      return (commands) => {
        commands.write(scan.sums, 4 * scan.first, values);
        const levels = scan.encode(commands, { items: countOf(commands) });
        commands.run(pass.kernel(readSumsSource, {}), count + 1, { levels, sums: scan.sums, answers });
        return answers;
      };
    });
    const expected = new Uint32Array(count + 1);
    for (let at = 0; at < count; at++) expected[at + 1] = expected[at] + values[at];
    expect(firstDifference(await wordsIn(answers), expected)).toBe(-1);
  });

  test.each([
    [1, 1, 0, 32],
    [1025, 1025, 0, 32],
    [5000, 5000, 8, 32],
    [65_537, 65_537, 0, 16],
    [140_000, 140_000, 0, 32],
    [3000, 300_000, 0, 32],
    [2_100_000, 2_100_000, 0, 16],
  ])(
    'the sort orders %i entries with room for %i by bits %i to %i, and keeps ties in order',
    async (count, capacity, lowest, end) => {
      // A third of the keys are the same few, which crowd into single digits.
      const keys = Uint32Array.from({ length: count }, () =>
        random.chance(0.3) ? ~random.below(3) : random.below(2 ** 32),
      );
      const sorted = await runInnerPass(setup, (pass) => {
        const [sort, countOf] = [createSort(pass, capacity, 'capacity'), counter(pass, count, capacity)];
        const entries = Uint32Array.from({ length: 2 * count }, (_, at) => (at % 2 ? at >> 1 : keys[at >> 1]));
        return (commands) => {
          commands.write(sort.entries, 0, entries);
          return sort.encode(commands, countOf(commands), { lowest, end });
        };
      });
      const ranked = Float64Array.from(keys, (key, id) => ((key % 2 ** end) >>> lowest) * count + id).sort();
      const expected = Uint32Array.from({ length: 2 * count }, (_, at) =>
        at % 2 ? ranked[at >> 1] % count : keys[ranked[at >> 1] % count],
      );
      expect(firstDifference(await wordsIn(sorted), expected)).toBe(-1);
    },
  );
});
