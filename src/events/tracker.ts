import beginSource from '../../shaders/events/begin.kernel.wgsl';
import compareSource from '../../shaders/events/compare.kernel.wgsl';
import listSource from '../../shaders/events/list.kernel.wgsl';
import rememberSource from '../../shaders/events/remember.kernel.wgsl';
import { Events, ID_BITS, TrackerState } from '../../shaders/events/state.wgsl';
import swapSource from '../../shaders/events/swap.kernel.wgsl';
import { MAX_LAUNCHES } from '../../shaders/gpu/gpu-count.wgsl';
import { CapacityError } from '../arguments/errors.js';
import type { PairEvents } from '../arguments/pairs.js';
import { checkDispatchSize, checkInteger } from '../arguments/values.js';
import { StatusFlag } from '../constants.js';
import type { Commands } from '../gpu/commands.js';
import { createGpuCount } from '../gpu/count.js';
import { pairSources } from '../gpu/pair-sources.js';
import { buildPass, type PassBuilder } from '../gpu/pass.js';
import { createPublicPass, type PassKeys } from '../gpu/public-pass.js';
import { ANY_SPAN, bindSpan, checkSpan, roomIn } from '../gpu/span.js';
import { checkFlags, parseStatus, STATUS_BYTES, type Status } from '../gpu/status.js';
import { INDIRECT, UNIFORM } from '../gpu/usage.js';
import { createScan } from '../sort/scan.js';
import { createSort, ENTRY_BYTES } from '../sort/sort.js';
import type { PairTracker, PairTrackerInputs, PairTrackerOptions } from './types.js';

const KEY_BITS = { lowest: 0, end: ID_BITS };

const KEYS: PassKeys<PairTrackerOptions, PairTrackerInputs> = {
  creator: 'createPairTracker()',
  options: { maxPairs: 'number', dispatchSize: 'number' },
  inputs: { pairs: 'object', status: 'object', static: 'boolean' },
};

/** A pass that finds the pairs that have begun and ended since its last encode. */
export function createPairTracker(device: GPUDevice, options: PairTrackerOptions): Promise<PairTracker> {
  return createPublicPass(device, options, KEYS, buildPairTracker);
}

async function buildPairTracker(device: GPUDevice, options: PairTrackerOptions): Promise<PairTracker> {
  const maxPairs = checkInteger('maxPairs', options?.maxPairs);
  const dispatchSize = checkDispatchSize(options.dispatchSize);
  return buildPass(device, 'pair tracker', options, (pass) => assemble(pass, maxPairs, dispatchSize));
}

function assemble(pass: PassBuilder, maxPairs: number, dispatchSize: number) {
  const { device, memory, report, tuning } = pass;
  const setting = `maxPairs ${maxPairs}`;
  const listBytes = ENTRY_BYTES * maxPairs;
  const maxWords = 2 * Math.ceil(maxPairs / 32);
  const [began, ended] = ['began', 'ended'].map((name) => memory.output(name, listBytes, setting));
  const known = memory.storage('known pairs', listBytes, setting);
  const state = memory.storage('state', TrackerState.bytes, setting, UNIFORM);
  const events = memory.output('counts', Events.bytes, setting, INDIRECT);
  const sort = createSort(pass, Math.max(maxPairs, 1), setting);
  const scan = createScan(pass, 'marks', maxWords, setting, maxWords);
  const [startPairCount, startWordCount] = ['pair count', 'word count'].map((name) => createGpuCount(pass, name));
  const runOption = { ITEM_RUN: tuning.itemRun };
  pass.expectOutput(listBytes);

  /** Whether the pairs that it knows are static ones. */
  let knowsStatic: boolean | undefined;

  function plan(commands: Commands, inputs: PairTrackerInputs): boolean {
    const capacity = Math.min(maxPairs, roomIn(checkSpan('pairs', inputs.pairs, ENTRY_BYTES), ENTRY_BYTES));
    const { buffer, offset } = checkSpan('status', inputs.status, 4);
    const isStatic = isStaticList(inputs);
    if (knowsStatic === !isStatic)
      throw new TypeError(`${pass.label} has had the other of pairs and staticPairs; use a tracker for each.`);
    const pairs = startPairCount(commands, capacity);
    const words = startWordCount(commands, maxWords);
    const [pairCount, wordCount] = [pairs.count, words.count];
    commands.run(pass.kernel(beginSource, {}, MAX_LAUNCHES), MAX_LAUNCHES, {
      capacity,
      isStatic,
      status: bindSpan(device, 'status', { buffer, offset }, STATUS_BYTES, 1),
      pairLaunches: pairs.launches,
      wordLaunches: words.launches,
      pairCount: pairs.buffer,
      wordCount: words.buffer,
      state,
      report,
    });

    const sortSwapped = (from: PairTrackerInputs['pairs']) => {
      const args = {
        pairCount,
        pairs: bindSpan(device, 'pairs', from, ENTRY_BYTES, capacity),
        entries: sort.entries,
        report,
      };
      commands.run(pass.kernel(swapSource, runOption), pairCount.threads(tuning.itemRun), args);
      // An odd number of digits leaves the result in another buffer than `entries`.
      return sort.encode(commands, pairCount, KEY_BITS);
    };
    const sorted = sortSwapped({ buffer: sortSwapped(inputs.pairs) });

    const lists = { wordCount, state, sorted, known, sums: scan.sums };
    commands.run(pass.kernel(compareSource, {}, tuning.busyWorkgroup), wordCount.threads(), {
      ...lists,
      firstSum: scan.first,
    });
    const levels = scan.encode(commands, { items: wordCount });
    const outputs = { began, ended, events, report };
    commands.run(pass.kernel(listSource, {}), wordCount.threads(1, 1, 1), {
      ...lists,
      ...outputs,
      levels,
      dispatchSize,
    });
    commands.run(pass.kernel(rememberSource, runOption), pairCount.threads(tuning.itemRun, 1, 1), {
      pairCount,
      report,
      sorted,
      known,
      state,
    });
    return isStatic;
  }

  const record = pass.recorder(plan, [{ pairs: ANY_SPAN, status: ANY_SPAN }]);

  const inEvents = (word: number, stride: number) => ({ buffer: events, offset: 4 * word, stride });
  const [beganCount, endedCount] = [Events.at.began, Events.at.ended].map((word) => inEvents(word, 4));

  function read(): Promise<PairEvents> {
    const latest = { buffer: report, size: STATUS_BYTES };
    const counts = { buffer: events, size: Events.bytes };
    const lists = [
      { buffer: began, size: listBytes, used: { count: beganCount, itemBytes: ENTRY_BYTES } },
      { buffer: ended, size: listBytes, used: { count: endedCount, itemBytes: ENTRY_BYTES } },
    ];
    return pass.read([latest, counts, ...lists], async (_, take) => {
      // An earlier encode that was flagged lost nothing, and rejecting for it would lose this one's events.
      checkTracked(pass.label, parseStatus(await take(latest)).status, maxPairs);
      const words = await take(counts);
      return {
        began: await take(lists[0], 2 * words[Events.at.began]),
        ended: await take(lists[1], 2 * words[Events.at.ended]),
      };
    });
  }

  return {
    began: { buffer: began, offset: 0, stride: ENTRY_BYTES },
    ended: { buffer: ended, offset: 0, stride: ENTRY_BYTES },
    beganCount,
    endedCount,
    beganDispatchArgs: inEvents(Events.at.beganArgs, 12),
    endedDispatchArgs: inEvents(Events.at.endedArgs, 12),
    encode(encoder: GPUCommandEncoder, inputs: PairTrackerInputs): void {
      knowsStatic = record(encoder, inputs);
    },
    read,
  };
}

/** A list is as long as one of its finder's two counts, and any other count would give wrong events. */
function isStaticList({ pairs, status, static: said }: PairTrackerInputs): boolean {
  const source = pairSources.get(pairs.buffer);
  if (!source) return Boolean(said);
  if (source.status !== status.buffer)
    throw new TypeError('status is not that of the finder that wrote pairs; pass both from one finder.');
  if (said === !source.isStatic) {
    const list = source.isStatic ? 'staticPairs' : 'pairs';
    throw new TypeError(`static is ${said}, but pairs is a finder's ${list}; leave static out.`);
  }
  return source.isStatic;
}

function checkTracked(label: string, status: Status, maxPairs: number): void {
  const { flags, needed } = status;
  checkFlags(label, status, `a tracker takes ids below ${2 ** ID_BITS}`);
  const kept = 'The tracker has kept what it knew, and will go on from there.';
  if (flags & StatusFlag.BAD_INPUT)
    throw new Error(`${label}: the finder's last encode overflowed or failed; its read() says why. ${kept}`);
  if (flags & StatusFlag.OVERFLOW) {
    const message = `${label}: the finder has ${needed} pairs, but the tracker's maxPairs is ${maxPairs}. Give both the same. ${kept}`;
    throw new CapacityError(message, needed, maxPairs);
  }
}
