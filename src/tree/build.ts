import branchesSource from '../../shaders/tree/branches.kernel.wgsl';
import labelsSource from '../../shaders/tree/labels.kernel.wgsl';
import { BUCKET } from '../../shaders/tree/layout.wgsl';
import leavesSource from '../../shaders/tree/leaves.kernel.wgsl';
import pyramidSource from '../../shaders/tree/pyramid.kernel.wgsl';
import { PyramidCell } from '../../shaders/tree/pyramid.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { bucketsFor, QUAD_BYTES, type TreeBuffer } from './buffer.js';
import { isLabelled, type ObjectSet } from './object-set.js';
import { inOwnFrame, type Order } from './ordering.js';

/** A range query reads a top level of up to this many times the pyramid's fan without help. */
const PYRAMID_TOP = 8;

/**
 * Returns the function that builds a tree over a set. A set in sorted order, of up to `mostSorted` objects, gets
 * branches; any other gets only buckets, to be tried one after another. Without `tagged`, its tags are not written.
 */
export function createTreeBuilder(pass: PassBuilder, mostSorted: number, setting: string) {
  const { pyramidFan: FAN, pyramidStep, unrolls } = pass.tuning;
  const pyramid = pass.memory.storage(
    'pyramid',
    PyramidCell.bytes * Math.ceil(bucketsFor(mostSorted) / (FAN - 1)),
    setting,
  );

  function buildNodes(
    commands: Commands,
    { nodes, leaves, forks, volumes: copies, worlds, bucketRoom }: TreeBuffer,
    set: ObjectSet,
    order: Order,
    tagged: boolean,
  ): void {
    const { count: objectCount, volumes, filters, groups, report, firstIndex } = set;
    const { frame, entries } = order;
    // The first thread writes the header, so it must run even for no objects.
    commands.run(
      pass.kernel(leavesSource, { ...inOwnFrame(set.kind), TAGGED: tagged, UNROLL: unrolls ? BUCKET : 1 }),
      objectCount.threads(BUCKET, 1, 1),
      {
        sorted: entries !== null,
        bucketRoom,
        firstLeaf: leaves.offset / QUAD_BYTES,
        firstFork: forks.offset / QUAD_BYTES,
        firstVolume: copies.offset / QUAD_BYTES,
        firstWorld: order.byWorld ? worlds.offset / QUAD_BYTES : 0,
        firstIndex,
        objectCount,
        frame,
        entries,
        volumes,
        filters,
        groups,
        leaves,
        nodes,
        report,
      },
    );
    if (!entries) return;

    const buildLevels = pass.kernel(pyramidSource, { FAN, TAGGED: tagged });
    let levels = 0;
    do {
      // Two levels have fewer cells than one of a fan that is narrower by one.
      const objectsInACell = BUCKET * FAN ** levels * (pyramidStep === 1 ? FAN : FAN - 1);
      commands.run(buildLevels, objectCount.threads(objectsInACell), {
        below: levels,
        levels: pyramidStep,
        objectCount,
        nodes,
        pyramid,
      });
      levels += pyramidStep;
    } while (bucketsFor(objectCount.most) > PYRAMID_TOP * FAN ** (levels + 1));
    const branches = pass.kernel(branchesSource, { FAN, TAGGED: tagged });
    commands.run(branches, objectCount.threads(BUCKET), { levels, objectCount, entries, pyramid, nodes });
  }

  return (commands: Commands, tree: TreeBuffer, set: ObjectSet, order: Order, tagged: boolean): void => {
    buildNodes(commands, tree, set, order, tagged);
    if (!isLabelled(set)) return;
    const { nodes, leaves, worlds } = tree;
    const isShared = worlds.size > 0;
    commands.run(pass.kernel(labelsSource, {}), set.count.threads(BUCKET), {
      ...set.labels,
      isShared,
      objectCount: set.count,
      nodes,
      leaves,
      sharedWorlds: isShared ? worlds : null,
      labels: tree.labels(),
      report: set.report,
    });
  };
}
