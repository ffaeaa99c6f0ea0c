import { MAX_LAUNCHES } from '../../shaders/gpu/gpu-count.wgsl';
import { DispatchArgs } from '../../shaders/lib/outputs.wgsl';
import { RANKS, Sharing } from '../../shaders/pairs/counters.wgsl';
import placeSource from '../../shaders/pairs/place.kernel.wgsl';
import shareWalksSource, { LEAST_POOL } from '../../shaders/pairs/share-walks.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import { countUpTo, createGpuCount } from '../gpu/count.js';
import { INDIRECT, UNIFORM } from '../gpu/device.js';
import type { ItemCount, Threads } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import { writtenIn } from '../gpu/status.js';
import { KINDS } from '../kinds/kinds.js';
import { roundUpToFloat32 } from '../math/float32.js';
import { createScan } from '../sort/scan.js';
import type { ObjectSet } from '../tree/object-set.js';
import { bucketsFor, type Tree } from '../tree/tree.js';
import { walkBetween, walkWithin } from './walks.js';
import type { Worklist } from './worklist.js';

export const PAIR_BYTES = 8;
/** The fewest buckets in a slice of a list that is tried one by one. */
const LEAST_DIRECT_SLICE = 16;
/** A turned frame's axes are unit vectors only to within this. */
const LONGEST_FRAME_AXIS = 1 + 2 ** -18;

export interface PairListOptions {
  name: string;
  /** The option that gave `maxPairs`, for errors. */
  setting: string;
  maxPairs: number;
  maxQueries: number;
  maxTargets: number;
  maxWastedTests: number | undefined;
  consumerWorkgroup: number;
  countVisits: boolean;
  report: GPUBuffer;
}

export interface Search {
  /** Within one set, this is `targets` itself. Otherwise they must stand in the worklist. */
  queries: ObjectSet;
  targets: ObjectSet;
  tree: Tree;
  /** Whether the tree has only buckets. */
  direct: boolean;
  tagged: boolean;
  margin: number;
}

export type PairList = ReturnType<typeof createPairList>;

/** The most pairs that one buffer of the device could hold. */
export function pairLimit(device: GPUDevice): number {
  return Math.min(Math.floor(device.limits.maxBufferSize / PAIR_BYTES), 2 ** 30);
}

/** One output list of pairs, and the search that fills it. shaders/pairs/counters.wgsl says how they find their places. */
export function createPairList(pass: PassBuilder, worklist: Worklist, options: PairListOptions) {
  const { device, memory, tuning } = pass;
  const { name, maxPairs, maxQueries, maxTargets, consumerWorkgroup, countVisits, report } = options;
  const setting = `${options.setting} ${maxPairs}`;
  const pairs = memory.output(name, PAIR_BYTES * maxPairs, setting);
  const dispatch = memory.output(`${name} dispatch`, DispatchArgs.bytes, setting, INDIRECT);
  const found = memory.storage(`unordered ${name}`, PAIR_BYTES * maxPairs, setting);
  const sharing = memory.storage('sharing', Sharing.bytes, setting, UNIFORM);
  const mostDirect = Math.min(maxQueries * slicesOf(maxTargets, LEAST_DIRECT_SLICE), tuning.directThreads);
  const mostOwners = Math.max(maxQueries + mostSharedFor(maxQueries, maxTargets, 1, tuning.leastSlice), mostDirect);
  const scan = createScan(pass, `${name} counters`, mostOwners, setting, RANKS + maxPairs);
  const counters = scan.sums;
  const [startSharedCount, startOwnerCount] = ['shared walks', 'owners'].map((what) => createGpuCount(pass, what));
  const giveUpAfter = pairLimit(device);
  const { firstLongWalk } = worklist;
  pass.expectOutput(PAIR_BYTES * maxPairs);

  /** Lists the slices of the walks that were cut short, and counts them and all owners. */
  function shareLongWalks(commands: Commands, { queries, targets, tree }: Search, group: number) {
    const mostShared = mostSharedFor(queries.count.most, targets.count.most, group, tuning.leastSlice);
    const shared = startSharedCount(commands, mostShared);
    const owners = startOwnerCount(commands, Math.ceil(queries.count.most / group) + mostShared);
    commands.run(pass.kernel(shareWalksSource, {}, MAX_LAUNCHES), MAX_LAUNCHES, {
      group,
      mostShared,
      leastSlice: tuning.leastSlice,
      queryCount: queries.count,
      nodes: tree.nodes,
      counters,
      sharedLaunches: shared.launches,
      ownerLaunches: owners.launches,
      sharing,
      sharedCount: shared.buffer,
      ownerCount: owners.buffer,
    });
    return { sharedCount: shared.count, ownerCount: owners.count };
  }

  function encode(commands: Commands, search: Search): void {
    const { queries, targets, tree, direct, tagged, margin } = search;
    const withinSet = queries === targets;
    // Neighbours in one set may be far apart among the other's objects, so they do not share a walk.
    const group = withinSet ? tuning.queryGroup : 1;
    const groups = Math.max(Math.ceil(queries.count.most / group), 1);
    const fitting = Math.max(Math.floor(tuning.directThreads / groups), 1);
    const slices = direct ? Math.min(slicesOf(targets.count.most, LEAST_DIRECT_SLICE), fitting) : 1;
    const walkOptions = { plain: !tagged && margin === 0, group, countVisits };

    /** The first walks, or, given their number, the slices of the long ones. */
    function walk(threads: Threads, sharedCount?: ItemCount): void {
      const args = {
        slices,
        mayCut: !direct && !sharedCount,
        resumes: sharedCount !== undefined,
        tagged,
        margin,
        marginInFrame: KINDS[targets.kind].hasAxes
          ? roundUpToFloat32(Math.min(margin * LONGEST_FRAME_AXIS, 3.4e38))
          : margin,
        maxPairs,
        giveUpAfter,
        maxWastedTests:
          options.maxWastedTests ?? defaultBudget(queries.count.most + (withinSet ? 0 : targets.count.most)),
        firstCount: scan.first,
        firstLongWalk,
        queryCount: queries.count,
        sharedCount: sharedCount ?? countUpTo(0),
        sharing,
        nodes: tree.nodes,
        leaves: tree.leaves,
        volumes: queries.volumes,
        worklist: worklist.buffer,
        found,
        counters,
      };
      if (withinSet) commands.run(walkWithin(pass, queries.kind, walkOptions), threads, args);
      else
        commands.run(walkBetween(pass, queries.kind, targets.kind, walkOptions), threads, {
          ...args,
          targets: targets.volumes,
        });
    }

    commands.clear(counters, 0, 4 * RANKS);
    walk(queries.count.threads(group, slices));
    const long = direct ? undefined : shareLongWalks(commands, search, group);
    if (long) walk(long.sharedCount.threads(), long.sharedCount);
    const levels = scan.encode(
      commands,
      long ? { items: long.ownerCount } : { items: queries.count, per: group, times: slices },
    );
    const place = pass.kernel(
      placeSource,
      { WITHIN_SET: withinSet, CONSECUTIVE: !tuning.cooperative },
      tuning.busyWorkgroup,
    );
    commands.run(place, Math.min(maxPairs + 1, tuning.loopingThreads), {
      levels,
      group,
      slices,
      anyShared: !direct,
      firstLongWalk,
      maxPairs,
      giveUpAfter,
      consumerWorkgroup,
      sharing,
      leaves: tree.leaves,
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

function slicesOf(objects: number, leastSlice: number): number {
  return Math.max(Math.ceil(bucketsFor(objects) / leastSlice), 1);
}

/** Room for the slices of long walks. Each group of queries can have at least one. */
function mostSharedFor(queries: number, targets: number, group: number, leastSlice: number): number {
  const groups = Math.ceil(queries / group);
  return Math.min(Math.max(groups, Math.ceil(targets / group), LEAST_POOL), groups * slicesOf(targets, leastSlice));
}

function defaultBudget(objects: number): number {
  return Math.min(2 ** 25 + 256 * objects, 2 ** 31);
}
