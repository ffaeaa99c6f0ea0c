import placeSource from '../../shaders/pairs/place.wgsl';
import walkSource from '../../shaders/pairs/walk.wgsl';
import { KINDS, type Kind, kindDefines } from '../core/kinds.js';
import { INDIRECT } from '../gpu/device.js';
import type { Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import { createScan, SCAN_DISPATCHES, SCAN_TILE } from '../gpu/scan.js';
import { BUCKET, bucketsFor, type ObjectSet } from './object-set.js';
import type { Builder, Tree } from './tree.js';

const TALLY_HEADER = 4;
// The fewest buckets in a slice: of a list that is tried one by one, and of a tree.
const DIRECT_SLICE = 16;
const TREE_SLICE = 1024;
const MAX_PLACE_THREADS = 1 << 20;

export const SEARCH_DISPATCHES = /* @__PURE__ */ (() => 2 + SCAN_DISPATCHES)();

export interface PairListOptions {
  name: string;
  setting: string;
  maxPairs: number;
  maxQueries: number;
  maxTargets: number;
  consumerGroupSize: number;
}

export interface Search {
  walk: Walk;
  queries: ObjectSet;
  targets: ObjectSet;
  tree: Tree;
  /** Whether the tree has only buckets, to be tried one after another. */
  direct: boolean;
  tagged: boolean;
  margin: number;
  /** Set when the targets are the static set. */
  built?: { staticReport: GPUBuffer; staticSerial: number };
}

export type Walk = ReturnType<typeof createWalk>;

/** The kernels that search queries of one kind against targets of another, `group` queries to a walk. */
export function createWalk(shop: Workshop, kind: Kind, targetKind: Kind, group: number, countVisits: boolean) {
  const target = KINDS[targetKind];
  const defines = { BUCKET, TALLY_HEADER, SCAN_TILE, QUERY_GROUP: group, ITEM_RUN: shop.shape.itemRun };
  const BOUNDS_ARE_EXACT = kind === 'aabb' && targetKind === 'aabb';
  // The plain variant leaves out filters, groups and the margin.
  const [general, plain] = [false, true].map((PLAIN) => {
    const variant = {
      ...{ ...defines, ...kindDefines(kind), PLAIN, BOUNDS_ARE_EXACT },
      TargetKind: target.name,
      TargetShape: target.shape,
      TARGET_WORDS: target.floats,
      // WGSL has one test for each two shapes, with the simpler one first.
      TARGET_FIRST: target.floats < KINDS[kind].floats,
      NEEDS_SECOND_LOOK: !(PLAIN && BOUNDS_ARE_EXACT),
      QUEUE: shop.shape.queue,
      COUNT_VISITS: countVisits,
    };
    return shop.kernel('pairs walk', walkSource, variant, shop.shape.busyWorkgroup);
  });
  return { general, plain, place: shop.kernel('pairs place', placeSource, defines), group };
}

/** The most pairs that one buffer of the device could hold. */
export function pairLimit(device: GPUDevice): number {
  return Math.min(Math.floor(device.limits.maxBufferSize / 8), 2 ** 30);
}

/** One output list of pairs, and the search that fills it. */
export function createPairList(shop: Workshop, builder: Builder, options: PairListOptions) {
  const { device, memory } = shop;
  const { name, maxPairs, consumerGroupSize } = options;
  const setting = `${options.setting} ${maxPairs}`;
  const pairs = memory.output(name, 8 * maxPairs, setting);
  const dispatch = memory.output(`${name} dispatch`, 12, setting, INDIRECT);
  const found = memory.storage(`unordered ${name}`, 8 * maxPairs, setting);
  const { sliceThreads } = shop.shape;
  const maxThreads = Math.max(
    options.maxQueries,
    Math.min(options.maxQueries * Math.ceil(bucketsFor(options.maxTargets) / DIRECT_SLICE), sliceThreads),
  );
  const scan = createScan(shop, `${name} tally`, maxThreads, setting, TALLY_HEADER + maxPairs);
  const tally = scan.args.sums;

  function search(commands: Commands, { walk, queries, targets, tree, direct, tagged, margin, built }: Search): void {
    const groups = targets.counted.count === 0 ? 0 : Math.ceil(queries.counted.count / walk.group);
    const buckets = Math.max(bucketsFor(targets.counted.count), 1);
    const mostSlices = Math.ceil(buckets / (direct ? DIRECT_SLICE : TREE_SLICE));
    // Within one set the huge objects come last, so no walk through a tree is long enough to need slicing.
    const slices =
      !direct && queries === targets
        ? 1
        : Math.max(Math.min(mostSlices, Math.floor(Math.min(maxThreads, sliceThreads) / groups)), 1);
    const args = {
      ...scan.args,
      ...tree,
      ...queries.counted,
      ...{ maxPairs, slices, margin, tagged, found, tally, pairs, dispatch, consumerGroupSize },
      ...(built ?? { staticReport: null, staticSerial: 0 }),
      sliceLength: Math.ceil(buckets / slices),
      giveUpAfter: pairLimit(device),
      maxGroups: device.limits.maxComputeWorkgroupsPerDimension,
      oneSet: queries === targets,
      queries: queries.leaves,
      volumes: queries.volumes,
      queryTags: builder.tagsOf(queries),
      leaves: targets.leaves,
      targets: targets.volumes,
      leafTags: builder.tagsOf(targets),
      targetCount: targets.counted.count,
      liveTargetCount: targets.counted.liveCount,
      withTree: !direct,
      tags: builder.tags,
      report: shop.report,
    };
    commands.clear(tally, 0, 4 * TALLY_HEADER);
    commands.run(tagged || margin > 0 ? walk.general : walk.plain, groups * slices, args);
    scan.encode(commands, groups * slices);
    // Sized for a usual number of pairs, not for the capacity; each thread loops over any more.
    const placeThreads = Math.min(maxPairs, queries.counted.count + targets.counted.count, MAX_PLACE_THREADS);
    commands.run(walk.place, Math.ceil((placeThreads + 1) / (2 * shop.shape.itemRun)), args);
  }

  return {
    search,
    maxPairs,
    setting: options.setting,
    pairs: { buffer: pairs, offset: 0, stride: 8 },
    dispatch: { buffer: dispatch, offset: 0, stride: 12 },
    range: { buffer: pairs, size: 8 * maxPairs },
    tallyRange: { buffer: tally, size: 4 * TALLY_HEADER },
  };
}

export type PairList = ReturnType<typeof createPairList>;
