// What a ray caster and a nearest finder share: their inputs, their budget and their outputs.

import listSource from '../../shaders/query/list.kernel.wgsl';
import { QueryTask, VISITS_IN_A_CHARGE } from '../../shaders/query/task.wgsl';
import type { Keys } from '../arguments/keys.js';
import { checkInteger } from '../arguments/values.js';
import { StatusFlag } from '../constants.js';
import type { Commands } from '../gpu/commands.js';
import { countUpTo, createCounter } from '../gpu/count.js';
import type { ItemCount } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Range } from '../gpu/readback.js';
import { ANY_SPAN, type Span } from '../gpu/span.js';
import { writtenIn } from '../gpu/status.js';
import { ANY_TREE, checkTreeFlags, useTree } from '../tree/link.js';
import { createQueryOrdering, inOwnFrame } from '../tree/ordering.js';
import type { QueryInputs, QueryPassOptions } from './types.js';

/** The most demanding inputs, but for the queries themselves: with filters, and without. */
export const HARDEST_INPUTS: QueryInputs[] = /* @__PURE__ */ [undefined, ANY_SPAN].map((masks) => ({
  tree: ANY_TREE,
  count: ANY_SPAN,
  masks,
}));

export const QUERY_INPUTS: Keys<Omit<QueryInputs, 'timestampWrites'>> = {
  tree: 'object',
  count: 'any',
  masks: 'object',
  ignoreGroups: 'object',
  queryWorlds: 'object',
};

export interface QueryLayout {
  /** What the caller calls the queries and their capacity. */
  name: string;
  setting: string;
  capacity: number;
  /** A query starts with its position. */
  queryBytes: number;
  /** The words that each output has for a query: the ids, the distances, and any more. */
  outputs: Record<string, number>;
}

export function createQueries(pass: PassBuilder, options: QueryPassOptions, layout: QueryLayout) {
  const { memory, report } = pass;
  const { kind, maxVisits } = options;
  if (maxVisits !== undefined) checkInteger('maxVisits', maxVisits, 0, 2 ** 41);
  const capacity = checkInteger(layout.setting, layout.capacity);
  const setting = `${layout.setting} ${capacity}`;
  const outputs = Object.entries(layout.outputs).map(([name, words]) => {
    pass.expectOutput(4 * words * capacity);
    return { words, buffer: memory.output(name, 4 * words * capacity, setting) };
  });
  const [ids, distances] = outputs.map(({ buffer }) => buffer);
  const tasks = memory.storage('tasks', QueryTask.bytes * capacity, setting);
  const spent = memory.storage('spent', 4);
  const bindCounted = createCounter(pass, layout.setting, capacity);
  const order = createQueryOrdering(pass, capacity, setting);
  let lastCount = countUpTo(0);

  /** Checks the inputs and lists the queries. Returns the options and arguments that both walking kernels take. */
  function prepare(commands: Commands, inputs: QueryInputs, given: Span) {
    const tree = useTree(pass, commands, 'tree', inputs.tree, kind);
    const { count: queryCount, spans } = bindCounted(commands, 'count', inputs.count, [
      [layout.name, given, layout.queryBytes],
      ['masks', inputs.masks ?? null, 4],
      ['ignoreGroups', inputs.ignoreGroups ?? null, 4],
      ['queryWorlds', inputs.queryWorlds ?? null, 4],
    ]);
    const [queries, masks, ignoreGroups, queryWorlds] = spans;
    const { entries } = order(commands, { kind: 'point', count: queryCount, volumes: queries });
    const listArgs = { sorted: entries !== null, queryCount, entries, masks, ignoreGroups, queryWorlds, tasks, report };
    commands.run(pass.kernel(listSource, {}), queryCount.threads(), listArgs);
    commands.clear(spent);
    const budget = Math.floor((maxVisits ?? 2 ** 27 + 8192 * queryCount.most) / VISITS_IN_A_CHARGE);
    return {
      options: { ...inOwnFrame(kind), FILTERED: tree.tagged || Boolean(inputs.masks || inputs.queryWorlds) },
      args: { budget, queryCount, tree: tree.parts.nodes.buffer, tasks, queries, ids, distances, spent, report },
    };
  }

  function read() {
    const ranges = outputs.map(({ buffer, words }): Range => {
      const used = lastCount.onGpu ? { count: writtenIn(report), itemBytes: 4 * words } : undefined;
      return { buffer, size: 4 * words * lastCount.most, used };
    });
    return pass.read(ranges, async (status, take) => {
      checkTreeFlags(pass.label, status);
      if (status.flags & StatusFlag.OVER_BUDGET) {
        throw new RangeError(
          `${pass.label}: the search was stopped, because it visited more than maxVisits nodes and leaves. Cut long slanted ` +
            'objects into pieces, remove those that coincide, limit the distance, or raise maxVisits.',
        );
      }
      const [ids, ...others] = await Promise.all(
        ranges.map((range, k) => take(range, outputs[k].words * status.written)),
      );
      const [distances, ...more] = others.map(({ buffer }) => new Float32Array(buffer));
      return { found: { ids, distances, invalid: status.invalid }, more };
    });
  }

  return {
    prepare,
    read,
    /** Notes how many queries an encode that succeeded has. */
    remember(count: ItemCount): void {
      lastCount = count;
    },
    ids: { buffer: ids, offset: 0, stride: 4 },
    distances: { buffer: distances, offset: 0, stride: 4 },
    moreOutputs: outputs.slice(2).map(({ buffer, words }) => ({ buffer, offset: 0, stride: 4 * words })),
  };
}
