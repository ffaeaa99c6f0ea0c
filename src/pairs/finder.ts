import { checkKindsMix, checkSecondSet } from '../core/arguments.js';
import { checkDistance, checkInteger, checkKind } from '../core/check.js';
import { StatusFlag } from '../core/constants.js';
import { CapacityError } from '../core/errors.js';
import { roundUpToFloat32 } from '../core/float32.js';
import { checkDevice, UNIFORM } from '../gpu/device.js';
import { buildPass, type Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import { checkFlags, STATUS_BYTES, type Status } from '../gpu/status.js';
import { createSetReader, hasTags, type ObjectSet, type SetInputs } from './object-set.js';
import { createPairList, createWalk, type PairList, SEARCH_DISPATCHES } from './pair-list.js';
import { BUILD_DISPATCHES, createBuilder } from './tree.js';
import type { PairFinder, PairFinderInputs, PairFinderOptions, PairFinderResults, StaticInputs } from './types.js';

const AGAINST_NAMES = ['againstCount', 'against', 'againstFilters', 'againstGroups'];

/** A pass that finds every overlapping pair, through a tree that it rebuilds on each encode. */
export async function createPairFinder(device: GPUDevice, options: PairFinderOptions): Promise<PairFinder> {
  checkDevice(device);
  const settings = checkOptions(options);
  return buildPass(device, 'pair finder', options, (shop) => assemble(shop, settings));
}

function checkOptions(options: PairFinderOptions) {
  const kind = checkKind('kind', options?.kind);
  if ('margin' in options) throw new TypeError('margin is no option of createPairFinder(); pass it to encode().');
  const againstKind = checkKind('againstKind', options.againstKind ?? kind);
  checkKindsMix(kind, againstKind);
  const maxObjects = checkInteger('maxObjects', options.maxObjects);
  const maxPairs = checkInteger('maxPairs', options.maxPairs);
  const keepsStatic = options.maxStatic !== undefined;
  if (keepsStatic && options.maxAgainst)
    throw new TypeError('maxStatic and maxAgainst exclude each other; use two finders.');
  const secondSetting = keepsStatic ? 'maxStatic' : 'maxAgainst';
  return {
    ...{ kind, againstKind, maxObjects, maxPairs, keepsStatic, secondSetting },
    maxSecond: checkInteger(secondSetting, options[secondSetting] ?? maxObjects),
    maxStaticPairs: checkInteger('maxStaticPairs', options.maxStaticPairs ?? maxPairs),
    consumerGroupSize: checkInteger('dispatchSize', options.dispatchSize ?? 64, 1, 65536),
    countVisits: Boolean(options.countVisits),
  };
}

function assemble(shop: Workshop, settings: ReturnType<typeof checkOptions>) {
  const { kind, againstKind, maxObjects, maxSecond, keepsStatic, secondSetting, countVisits } = settings;
  const { directLimit, queryGroup } = shop.shape;
  const isDirect = (queries: number, targets: number) => queries * targets <= directLimit ** 2;
  const sorts = keepsStatic || !isDirect(maxObjects, Math.max(maxObjects, maxSecond));

  const readFirst = createSetReader(shop, kind, 'maxObjects', maxObjects, false);
  const readSecond = createSetReader(shop, againstKind, secondSetting, maxSecond, true);
  const builder = createBuilder(shop, {
    kinds: [kind, againstKind],
    sets: [maxObjects, maxSecond],
    trees: keepsStatic ? [maxObjects, maxSecond] : [Math.max(maxObjects, maxSecond)],
    sorts,
    setting: `maxObjects ${maxObjects} with ${secondSetting} ${maxSecond}`,
  });
  const [tree, staticTree] = builder.trees;
  const listOf = (name: string, setting: 'maxPairs' | 'maxStaticPairs') =>
    createPairList(shop, builder, {
      ...settings,
      name,
      setting,
      maxPairs: settings[setting],
      maxQueries: maxObjects,
      maxTargets: Math.max(maxObjects, maxSecond),
    });
  const list = listOf('pairs', 'maxPairs');
  const staticList = keepsStatic ? listOf('static pairs', 'maxStaticPairs') : undefined;
  const withinSet = createWalk(shop, kind, kind, queryGroup, countVisits);
  // Neighbours in one set may be far apart among the other's objects, so they do not share a walk.
  const betweenSets = maxSecond > 0 ? createWalk(shop, kind, againstKind, 1, countVisits) : withinSet;
  const record = shop.recorder({ dispatches: 2 * (1 + (sorts ? BUILD_DISPATCHES : 1) + SEARCH_DISPATCHES) });
  const staticReport = keepsStatic
    ? shop.memory.storage('static report', STATUS_BYTES, secondSetting, UNIFORM)
    : undefined;
  let statics: { set: ObjectSet; built: { staticReport: GPUBuffer; staticSerial: number } } | undefined;

  function setStatic(encoder: GPUCommandEncoder, inputs: StaticInputs): void {
    if (!staticReport)
      throw new TypeError('setStatic() needs a finder with a static set; pass maxStatic to createPairFinder().');
    const build = (commands: Commands, staticSerial: number) => {
      const set = readSecond(commands, inputs, undefined, staticReport);
      builder.prepare(commands, set, { sorted: true, tree: staticTree, tagged: true });
      return { set, built: { staticReport, staticSerial } };
    };
    statics = record(encoder, inputs, build, staticReport);
  }

  function searchOneSet(commands: Commands, set: ObjectSet, margin: number): void {
    const direct = isDirect(set.counted.count, set.counted.count);
    const tagged = hasTags(set) || hasTags(statics?.set);
    builder.prepare(commands, set, { sorted: !direct, tree, tagged });
    list.search(commands, { walk: withinSet, queries: set, targets: set, tree, direct, tagged, margin });
    if (!staticList) return;
    if (!statics) throw new Error('A finder with maxStatic needs its static set; call setStatic() before encode().');
    const { set: targets, built } = statics;
    staticList.search(commands, {
      walk: betweenSets,
      queries: set,
      targets,
      tree: staticTree,
      direct: false,
      tagged,
      margin,
      built,
    });
  }

  function searchTwoSets(commands: Commands, queries: ObjectSet, targets: ObjectSet, margin: number): void {
    const direct = isDirect(queries.counted.count, targets.counted.count);
    const tagged = hasTags(queries) || hasTags(targets);
    builder.prepare(commands, queries, { sorted: !direct && queries.counted.count > directLimit, tree: null, tagged });
    builder.prepare(commands, targets, { sorted: !direct, tree, tagged });
    list.search(commands, { walk: betweenSets, queries, targets, tree, direct, tagged, margin });
  }

  function encode(encoder: GPUCommandEncoder, inputs: PairFinderInputs): void {
    record(encoder, inputs, (commands) => {
      checkSecondSet(inputs);
      const given = checkDistance('margin', inputs.margin);
      // A subnormal margin could be flushed to nothing.
      const margin = given > 0 ? roundUpToFloat32(Math.max(given, 1e-37)) : 0;
      const set = readFirst(commands, inputs);
      if (!inputs.against) return searchOneSet(commands, set, margin);
      if (keepsStatic)
        throw new TypeError('A finder with maxStatic takes no against; call setStatic(), or use two finders.');
      const { against: volumes, againstCount: count, againstFilters: filters, againstGroups: groups } = inputs;
      searchTwoSets(
        commands,
        set,
        readSecond(commands, { volumes, count, filters, groups } as SetInputs, AGAINST_NAMES),
        margin,
      );
    });
  }

  function read(): Promise<PairFinderResults> {
    const ranges = [list.tallyRange, list.range, ...(staticList ? [staticList.range] : [])];
    return shop.read(ranges, async (status, take) => {
      checkFlags(shop.label, status);
      if (status.flags & StatusFlag.STATIC_MISSING) {
        throw new Error(`${shop.label}: the last setStatic() had not run; submit its encoder before that of encode().`);
      }
      if (status.flags & StatusFlag.OVERFLOW) throw overflowError(shop.label, list, status, status.needed);
      if (staticList && status.flags & StatusFlag.STATIC_OVERFLOW)
        throw overflowError(shop.label, staticList, status, status.staticNeeded);
      const results: PairFinderResults = { pairs: await take(list.range, 2 * status.written), invalid: status.invalid };
      if (staticList) results.staticPairs = await take(staticList.range, 2 * status.staticWritten);
      if (countVisits) {
        const [, total, longest] = await take(list.tallyRange);
        results.visits = { total, longest };
      }
      return results;
    });
  }

  return {
    pairs: list.pairs,
    dispatchArgs: list.dispatch,
    staticPairs: staticList?.pairs,
    staticDispatchArgs: staticList?.dispatch,
    setStatic,
    encode,
    read,
  };
}

function overflowError(
  label: string,
  { setting, maxPairs }: PairList,
  { flags }: Status,
  needed: number,
): CapacityError {
  const message =
    flags & StatusFlag.STOPPED_EARLY
      ? `at least ${needed} pairs overlap, more than ${setting} (${maxPairs}) or any buffer of this device can hold. ` +
        'Spread the objects out, or rule pairs out with filters or groups.'
      : `${needed} pairs overlap, but ${setting} is ${maxPairs}. Create the finder with a ${setting} of ${needed} or more.`;
  return new CapacityError(`${label}: ${message}`, needed, maxPairs);
}
