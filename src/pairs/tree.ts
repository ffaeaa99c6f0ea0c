import branchesSource from '../../shaders/pairs/branches.wgsl';
import leavesSource from '../../shaders/pairs/leaves.wgsl';
import levelSource from '../../shaders/pairs/pyramid-level.wgsl';
import { SECOND_SET } from '../core/constants.js';
import { type Kind, kindDefines } from '../core/kinds.js';
import type { Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import { BUCKET, bucketsFor, type ObjectSet } from './object-set.js';
import { createOrdering, ORDERING_DISPATCHES } from './ordering.js';

const PYRAMID_FAN = 16;
// A range query reads a top level of this many cells without help.
const PYRAMID_TOP = 64;
const NODE_BYTES = 32;
const TAG_BYTES = 12;

export const BUILD_DISPATCHES = /* @__PURE__ */ (() => ORDERING_DISPATCHES + 8)();

/** Room for one tree. */
export interface Tree {
  nodes: GPUBuffer;
  bucketRoom: number;
  /** Where its nodes' tags start. */
  nodeTags: number;
}

/** How far a set is prepared: leaves in the caller's order, leaves along the curve, or those with a tree. */
export type Preparation = 'unsorted' | 'sorted' | Tree;

export interface BuilderOptions {
  kinds: Kind[];
  /** The capacities of the two sets, and of each tree. There is no tree if no set can outgrow the direct search. */
  sets: [number, number];
  trees: number[];
  setting: string;
}

/** Turns sets of volumes into leaves and trees. */
export function createBuilder(shop: Workshop, { kinds, sets, trees: capacities, setting }: BuilderOptions) {
  let tagCount = 0;
  const reserveTags = (count: number) => {
    tagCount += count;
    return tagCount - count;
  };
  const leafTags = sets.map((capacity) => reserveTags(BUCKET * bucketsFor(capacity)));
  const trees = capacities.map((capacity): Tree => {
    const bucketRoom = bucketsFor(capacity);
    const cells = 2 * bucketRoom + Math.ceil(bucketRoom / (PYRAMID_FAN - 1)) + 16;
    return {
      nodes: shop.memory.storage('nodes', NODE_BYTES * cells, setting),
      bucketRoom,
      nodeTags: reserveTags(cells),
    };
  });
  const tags = shop.memory.storage('tags', TAG_BYTES * tagCount, setting);
  const defines = { BUCKET, PYRAMID_FAN };
  const leavesByKind = kinds.map((kind) =>
    shop.kernel('pairs leaves', leavesSource, { ...defines, ...kindDefines(kind) }),
  );
  const forTrees = trees.length > 0 && {
    ordering: createOrdering(shop, kinds, Math.max(...sets), setting),
    level: shop.kernel('pairs pyramid', levelSource, defines),
    branches: shop.kernel('pairs branches', branchesSource, defines),
  };
  const tagsOf = (set: ObjectSet) => leafTags[Number(set.second)];

  function prepare(commands: Commands, set: ObjectSet, preparation: Preparation, tagged: boolean): void {
    if (set.counted.count === 0) return;
    const sorting = preparation !== 'unsorted' && forTrees;
    const tree = typeof preparation === 'object' ? preparation : null;
    const buckets = bucketsFor(set.counted.count);
    const { counted, volumes, filters, groups, leaves, report } = set;
    const args = {
      ...counted,
      nodes: null,
      nodeTags: 0,
      ...tree,
      tags,
      tagged,
      entries: sorting ? sorting.ordering.entries : null,
    };
    if (sorting) sorting.ordering.encode(commands, set);
    commands.run(leavesByKind[kinds.indexOf(set.kind)], buckets, {
      ...args,
      ...{ volumes, filters, groups, leaves, report },
      sorted: Boolean(sorting),
      withTree: tree !== null,
      hasFilters: filters !== null,
      hasGroups: groups !== null,
      leafTags: tagsOf(set),
      firstIndex: set.second ? SECOND_SET : 0,
    });
    if (!sorting || !tree) return;
    let levels = 0;
    for (let cells = buckets; cells > PYRAMID_TOP; levels++) {
      cells = Math.floor(cells / PYRAMID_FAN);
      commands.run(sorting.level, cells, { ...args, level: levels });
    }
    commands.run(sorting.branches, buckets - 1, { ...args, levels });
  }

  return { trees, tags, tagsOf, prepare };
}

export type Builder = ReturnType<typeof createBuilder>;
