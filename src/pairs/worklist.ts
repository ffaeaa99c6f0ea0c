import labelQueriesSource from '../../shaders/pairs/label-queries.kernel.wgsl';
import listQueriesSource from '../../shaders/pairs/list-queries.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { kindOptions } from '../kinds/kinds.js';
import { isLabelled, type ObjectSet } from '../tree/object-set.js';
import type { Order } from '../tree/ordering.js';

/** A `vec2u`. */
const SLOT_BYTES = 8;

export type Worklist = ReturnType<typeof createWorklist>;

/** What the walks of one search work through: the queries, if they are not the tree's own leaves, and the long walks. */
export function createWorklist(pass: PassBuilder, maxListed: number, maxQueries: number, setting: string) {
  const firstLongWalk = 2 * maxListed;
  const firstQueryLabel = firstLongWalk + maxQueries;
  const plain = pass.memory.storage('worklist', SLOT_BYTES * firstQueryLabel, setting);
  /** Takes the place of `plain` once any queries have labels. */
  let labelled: GPUBuffer | undefined;

  /** With `reports`, invalid queries go into the set's report. */
  function listQueries(commands: Commands, set: ObjectSet, { entries }: Order, reports: boolean): void {
    const { kind, count, volumes, filters, groups, report } = set;
    // A dry run binds no volumes, and may be for inputs that never come.
    if (isLabelled(set) && volumes)
      labelled ??= pass.memory.storage('worklist', plain.size + 2 * SLOT_BYTES * maxListed, setting);
    const worklist = labelled ?? plain;
    commands.run(pass.kernel(listQueriesSource, kindOptions(kind)), count.threads(), {
      sorted: entries !== null,
      reports,
      queryCount: count,
      entries,
      volumes,
      filters,
      groups,
      worklist,
      report,
    });
    if (isLabelled(set))
      commands.run(pass.kernel(labelQueriesSource, {}), count.threads(), {
        ...set.labels,
        firstQueryLabel,
        queryCount: count,
        worklist,
        report,
      });
  }

  return {
    get buffer() {
      return labelled ?? plain;
    },
    firstLongWalk,
    firstQueryLabel,
    listQueries,
  };
}
