import branchesSource from '../../shaders/pairs/branches.wgsl';
import leavesSource from '../../shaders/pairs/leaves.wgsl';
import levelSource from '../../shaders/pairs/pyramid-level.wgsl';
import { SECOND_SET } from '../core/constants.js';
import { KINDS, type Kind, kindDefines } from '../core/kinds.js';
import type { Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import { BUCKET, bucketsFor, type ObjectSet } from './object-set.js';
import { createOrdering, ORDERING_DISPATCHES } from './ordering.js';

// A range query reads a top level of this many times the pyramid's fan without help.
const PYRAMID_TOP = 4;
const MAX_PYRAMID_LEVELS = 12;
const NODE_BYTES = 32;
const TAG_BYTES = 12;

export const BUILD_DISPATCHES = /* @__PURE__ */ (() => ORDERING_DISPATCHES + 2 + MAX_PYRAMID_LEVELS)();

/** Room for one tree. */
export interface Tree {
  nodes: GPUBuffer;
  bucketRoom: number;
  /** Where its nodes' tags start. */
  nodeTags: number;
}

export interface Preparation {
  /** Whether the leaves follow the curve, or stay in the caller's order. */
  sorted: boolean;
  /** Where the buckets' nodes go; null for a set that only asks. Sorted buckets get branches too. */
  tree: Tree | null;
  tagged: boolean;
}

export interface BuilderOptions {
  kinds: Kind[];
  /** The capacities of the two sets, and of each tree. */
  sets: [number, number];
  trees: number[];
  /** False if no set can outgrow the direct search. */
  sorts: boolean;
  setting: string;
}

/** Turns sets of volumes into leaves and trees. */
export function createBuilder(shop: Workshop, { kinds, sets, trees: capacities, sorts, setting }: BuilderOptions) {
  const fan = shop.shape.pyramidFan;
  let tagCount = 0;
  const reserveTags = (count: number) => {
    tagCount += count;
    return tagCount - count;
  };
  const leafTags = sets.map((capacity) => reserveTags(BUCKET * bucketsFor(capacity)));
  const trees = capacities.map((capacity): Tree => {
    const bucketRoom = bucketsFor(capacity);
    const cells = 2 * bucketRoom + Math.ceil(bucketRoom / (fan - 1)) + 2 * MAX_PYRAMID_LEVELS;
    return {
      nodes: shop.memory.storage('nodes', NODE_BYTES * cells, setting),
      bucketRoom,
      nodeTags: reserveTags(cells),
    };
  });
  const tags = shop.memory.storage('tags', TAG_BYTES * tagCount, setting);
  const ordering = sorts ? createOrdering(shop, kinds, Math.max(...sets), setting) : null;
  const variants = [false, true].map((TAGGED) => {
    const defines = { BUCKET, PYRAMID_FAN: fan, TAGGED };
    return {
      leaves: kinds.map((kind) =>
        shop.kernel('pairs leaves', leavesSource, {
          ...defines,
          ...kindDefines(kind),
          INNER_WORDS: KINDS[kind].floats - 2,
        }),
      ),
      level: sorts && shop.kernel('pairs pyramid', levelSource, defines),
      branches: sorts && shop.kernel('pairs branches', branchesSource, defines),
    };
  });
  const tagsOf = (set: ObjectSet) => leafTags[Number(set.second)];

  function prepare(commands: Commands, set: ObjectSet, { sorted, tree, tagged }: Preparation): void {
    const { counted, volumes, filters, groups, leaves, report } = set;
    if (counted.count === 0) return;
    const kernels = variants[Number(tagged)];
    const buckets = bucketsFor(counted.count);
    const args = { ...counted, nodes: null, nodeTags: 0, ...tree, tags, entries: ordering?.entries ?? null };
    if (sorted) ordering?.encode(commands, set);
    commands.run(kernels.leaves[kinds.indexOf(set.kind)], buckets, {
      ...args,
      ...{ volumes, filters, groups, leaves, report, sorted },
      withNodes: tree !== null,
      hasFilters: filters !== null,
      hasGroups: groups !== null,
      leafTags: tagsOf(set),
      firstIndex: set.second ? SECOND_SET : 0,
    });
    if (!(sorted && tree && kernels.level && kernels.branches)) return;
    let levels = 0;
    for (let cells = buckets; cells > PYRAMID_TOP * fan; levels++) {
      cells = Math.floor(cells / fan);
      commands.run(kernels.level, cells, { ...args, level: levels });
    }
    commands.run(kernels.branches, buckets - 1, { ...args, levels });
  }

  return { trees, tags, tagsOf, prepare };
}

export type Builder = ReturnType<typeof createBuilder>;
