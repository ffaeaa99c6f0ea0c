import gridSource from '../../shaders/pairs/grid.wgsl';
import keysSource from '../../shaders/pairs/keys.wgsl';
import rankSource from '../../shaders/pairs/rank.wgsl';
import sampleSource from '../../shaders/pairs/sample.wgsl';
import { type Kind, kindDefines } from '../core/kinds.js';
import { UNIFORM } from '../gpu/device.js';
import type { Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import { createSort, sortDispatches } from '../gpu/sort.js';
import { BUCKET, type ObjectSet } from './object-set.js';

const MAX_SAMPLES = 1024;
const HASH_SLOTS = 16384;
// Below this many objects, even a single row of cells is not crowded.
const FINE_SORT_FROM = 20000;

export const ORDERING_DISPATCHES = /* @__PURE__ */ (() => 6 + sortDispatches(16) + sortDispatches(32))();

/** Sorts a set's objects along a space-filling curve, into `entries` of (key, id). */
export function createOrdering(shop: Workshop, kinds: Kind[], capacity: number, setting: string) {
  const { memory, shape } = shop;
  const entries = memory.storage('entries', 8 * capacity, setting);
  const survey = memory.storage('survey', 32 + 68 * MAX_SAMPLES + 4 * HASH_SLOTS);
  const fineCount = memory.storage('fine count', 4, setting, UNIFORM);
  const sort = createSort(shop, capacity, setting);
  const defines = { MAX_SAMPLES, HASH_SLOTS, BUCKET, ITEM_RUN: shape.itemRun };
  const rank = shop.kernel('pairs rank', rankSource, defines, shape.busyWorkgroup);
  const grid = shop.kernel('pairs grid', gridSource, defines, 4);
  const byKind = kinds.map((kind) => ({
    sample: shop.kernel('pairs sample', sampleSource, { ...defines, ...kindDefines(kind) }),
    keys: shop.kernel('pairs keys', keysSource, { ...defines, ...kindDefines(kind) }, shape.busyWorkgroup),
  }));

  function encode(commands: Commands, { kind, counted, volumes, leaves }: ObjectSet): void {
    const { sample, keys } = byKind[kinds.indexOf(kind)];
    // Ranking the sample is quadratic, so it must stay small beside the rest of the work.
    const samples = Math.min(Math.max(Math.ceil(Math.sqrt(counted.count)), 64), MAX_SAMPLES);
    const args = { ...counted, volumes, survey, samples, entries, fineCount };
    const runs = Math.ceil(counted.count / shape.itemRun);
    commands.run(sample, samples, args);
    commands.run(rank, samples, args);
    commands.run(grid, 3, args);
    commands.run(keys, runs, { ...args, stage: 0 });
    // The set's leaves are written only after the sort, so until then it may use their buffer.
    if (counted.count >= FINE_SORT_FROM) {
      commands.run(keys, runs, { ...args, stage: 1 });
      sort(commands, { count: counted.count, liveCount: fineCount }, entries, leaves, 16);
      commands.run(keys, runs, { ...args, stage: 2 });
    }
    sort(commands, counted, entries, leaves, 32);
  }

  return { entries, encode };
}
