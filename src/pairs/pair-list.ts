import { DispatchArgs } from '../../shaders/lib/outputs.wgsl';
import { RANKS } from '../../shaders/pairs/counters.wgsl';
import placeSource from '../../shaders/pairs/place.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { writtenIn } from '../gpu/status.js';
import { INDIRECT } from '../gpu/usage.js';
import { createScan } from '../sort/scan.js';
import { createSearch, type Search, type SearchOptions } from './search.js';
import type { Worklist } from './worklist.js';

export const PAIR_BYTES = 8;

export interface PairListOptions extends SearchOptions {
  name: string;
  /** The option that gave `maxPairs`, for errors. */
  setting: string;
  maxPairs: number;
  dispatchSize: number;
  report: GPUBuffer;
}

export type PairList = ReturnType<typeof createPairList>;

/** The most pairs that one buffer of the device could hold. */
export function pairLimit(device: GPUDevice): number {
  return Math.min(Math.floor(device.limits.maxBufferSize / PAIR_BYTES), 2 ** 30);
}

/** One output list of pairs, and the search that fills it. shaders/pairs/counters.wgsl says how they find their places. */
export function createPairList(pass: PassBuilder, worklist: Worklist, options: PairListOptions) {
  const { device, memory, tuning } = pass;
  const { name, maxPairs, dispatchSize, report } = options;
  const setting = `${options.setting} ${maxPairs}`;
  const pairs = memory.output(name, PAIR_BYTES * maxPairs, setting);
  const dispatch = memory.output(`${name} dispatch`, DispatchArgs.bytes, setting, INDIRECT);
  const found = memory.storage(`unordered ${name}`, PAIR_BYTES * maxPairs, setting);
  const walks = createSearch(pass, worklist, options);
  const scan = createScan(pass, `${name} counters`, walks.mostOwners(1), setting, RANKS + maxPairs);
  const counters = scan.sums;
  const giveUpAfter = pairLimit(device);
  const sink = { output: 'pairs' as const, found, room: maxPairs, giveUpAfter, counters, firstCount: scan.first };
  pass.expectOutput(PAIR_BYTES * maxPairs);

  function encode(commands: Commands, search: Search): void {
    const { withinSet, group, slices, ownerCount, leaves, twinLeaves } = walks.encode(commands, search, sink);
    const levels = scan.encode(
      commands,
      ownerCount ? { items: ownerCount } : { items: search.queries.count, per: group, times: slices },
    );
    const place = pass.kernel(
      placeSource,
      { WITHIN_SET: withinSet, TWINNED: twinLeaves !== null, CONSECUTIVE: !tuning.cooperative },
      tuning.busyWorkgroup,
    );
    commands.run(place, Math.min(maxPairs + 1, tuning.loopingThreads), {
      levels,
      group,
      slices,
      anyShared: !search.direct,
      firstLongWalk: worklist.firstLongWalk,
      maxPairs,
      giveUpAfter,
      dispatchSize,
      sharing: walks.sharing,
      leaves,
      twinLeaves,
      worklist: worklist.buffer,
      found,
      sums: counters,
      pairs,
      dispatch,
      report,
    });
  }

  return {
    encode,
    /** Leaves the list empty. */
    encodeNone(commands: Commands): void {
      commands.clear(counters, 0, 4 * RANKS);
      commands.clear(dispatch);
    },
    maxPairs,
    setting: options.setting,
    pairs: { buffer: pairs, offset: 0, stride: PAIR_BYTES },
    dispatch: { buffer: dispatch, offset: 0, stride: DispatchArgs.bytes },
    range: { buffer: pairs, size: PAIR_BYTES * maxPairs, used: { count: writtenIn(report), itemBytes: PAIR_BYTES } },
    countersRange: { buffer: counters, size: 4 * RANKS },
  };
}
