import listQueriesSource from '../../shaders/pairs/list-queries.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { kindOptions } from '../kinds/kinds.js';
import type { ObjectSet } from '../tree/object-set.js';
import type { Order } from '../tree/ordering.js';

const ENTRY_BYTES = 8;

export type Worklist = ReturnType<typeof createWorklist>;

/** What the walks of one search work through: the queries, if they are not the tree's own leaves, and the long walks. */
export function createWorklist(pass: PassBuilder, maxListed: number, maxQueries: number, setting: string) {
  const firstLongWalk = 2 * maxListed;
  const buffer = pass.memory.storage('worklist', ENTRY_BYTES * (firstLongWalk + maxQueries), setting);

  /** With `reports`, invalid queries go into the set's report. */
  function listQueries(commands: Commands, set: ObjectSet, { entries }: Order, reports: boolean): void {
    const { kind, count, volumes, filters, groups, report } = set;
    commands.run(pass.kernel(listQueriesSource, kindOptions(kind)), count.threads(), {
      sorted: entries !== null,
      reports,
      queryCount: count,
      entries,
      volumes,
      filters,
      groups,
      worklist: buffer,
      report,
    });
  }

  return { buffer, firstLongWalk, listQueries };
}
