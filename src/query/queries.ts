// What a ray caster and a nearest finder share: their inputs, their budget and their outputs.

import listSource from '../../shaders/query/list.kernel.wgsl';
import { QueryTask } from '../../shaders/query/task.wgsl';
import type { Keys } from '../arguments/keys.js';
import { checkInteger } from '../arguments/values.js';
import { StatusFlag } from '../constants.js';
import type { Commands } from '../gpu/commands.js';
import { countUpTo, createCounter } from '../gpu/count.js';
import type { ItemCount, SpanArgument, Threads } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Range } from '../gpu/readback.js';
import { ANY_SPAN, type Span } from '../gpu/span.js';
import { writtenIn } from '../gpu/status.js';
import { ANY_TREE, checkTreeFlags, useTree } from '../tree/link.js';
import { createQueryOrdering, inOwnFrame } from '../tree/ordering.js';
import { treesToWalk } from '../tree/twin.js';
import { type Allowance, type BudgetMaker, checkMaxVisits, MOST_IN_A_QUERY, type RunWalks } from './budget.js';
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

/** Runs a walking kernel, given the options and arguments that both take. */
type RunKernel = (
  commands: Commands,
  threads: Threads,
  options: ReturnType<typeof inOwnFrame> & { FILTERED: boolean; RESUMES: boolean },
  args: Allowance &
    Record<'tree' | 'tasks' | 'ids' | 'distances' | 'report', GPUBuffer> & {
      skips: number;
      queryCount: ItemCount;
      queries: SpanArgument;
    },
) => void;

/** The queries of one encode, and how to walk them. */
interface Search {
  count: ItemCount;
  run: RunWalks;
}

export function createQueries(
  pass: PassBuilder,
  options: QueryPassOptions,
  makeBudget: BudgetMaker,
  layout: QueryLayout,
) {
  const { memory, report } = pass;
  const { kind } = options;
  const maxVisits = checkMaxVisits(options.maxVisits);
  const capacity = checkInteger(layout.setting, layout.capacity);
  const setting = `${layout.setting} ${capacity}`;
  const outputs = Object.entries(layout.outputs).map(([name, words]) => {
    pass.expectOutput(4 * words * capacity);
    return { words, buffer: memory.output(name, 4 * words * capacity, setting) };
  });
  const [ids, distances] = outputs.map(({ buffer }) => buffer);
  const tasks = memory.storage('tasks', QueryTask.bytes * capacity, setting);
  const budget = makeBudget(pass, maxVisits, capacity);
  const bindCounted = createCounter(pass, layout.setting, capacity);
  const order = createQueryOrdering(pass, capacity, setting);
  let last: Search | undefined;

  /** Checks the inputs, lists the queries and starts their walks. */
  function search(commands: Commands, inputs: QueryInputs, given: Span, runKernel: RunKernel): Search {
    const tree = useTree(pass, commands, 'tree', inputs.tree, kind);
    const { count: queryCount, spans } = bindCounted(commands, 'count', inputs.count, [
      [layout.name, given, layout.queryBytes],
      ['masks', inputs.masks ?? null, 4],
      ['ignoreGroups', inputs.ignoreGroups ?? null, 4],
      ['queryWorlds', inputs.queryWorlds ?? null, 4],
    ]);
    const [queries, masks, ignoreGroups, queryWorlds] = spans;
    const { entries } = order(commands, { kind: 'point', count: queryCount, volumes: queries }, false);
    const listArgs = { sorted: entries !== null, queryCount, entries, masks, ignoreGroups, queryWorlds, tasks, report };
    commands.run(pass.kernel(listSource, {}), queryCount.threads(), listArgs);
    const FILTERED = tree.tagged || Boolean(inputs.masks || inputs.queryWorlds);
    const kernelOptions = { ...inOwnFrame(kind), FILTERED, RESUMES: Boolean(budget.finish) };
    const args = { queryCount, tasks, queries, ids, distances, report };
    const trees = treesToWalk(tree.parts, tree.twin, Boolean(inputs.queryWorlds));
    const run: RunWalks = (commands, threads, allowance) => {
      for (const { parts, skips } of trees)
        runKernel(commands, threads, kernelOptions, { ...args, ...allowance, tree: parts.nodes.buffer, skips });
      // A later tree may have a twin.
      if (trees.length === 1) commands.reserve(0);
    };
    budget.start(commands, queryCount, run);
    return { count: queryCount, run };
  }

  async function read() {
    if (last && budget.finish) await budget.finish(last.count, last.run);
    const lastCount = last?.count ?? countUpTo(0);
    const ranges = outputs.map(({ buffer, words }): Range => {
      const used = lastCount.onGpu ? { count: writtenIn(report), itemBytes: 4 * words } : undefined;
      return { buffer, size: 4 * words * lastCount.most, used };
    });
    return pass.read(ranges, async (status, take) => {
      checkTreeFlags(pass.label, status);
      if (status.flags & StatusFlag.OVER_BUDGET) {
        const orOne = maxVisits === undefined && !budget.finish ? `, or one query more than ${MOST_IN_A_QUERY}` : '';
        throw new RangeError(
          `${pass.label}: the search was stopped, because it needs more than maxVisits nodes and leaves${orOne}. Cut long ` +
            'slanted objects into pieces, remove those that coincide, limit the distance, or raise maxVisits.',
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
    search,
    read,
    /** Notes the search of an encode that succeeded. */
    remember(encoded: Search): void {
      last = encoded;
    },
    ids: { buffer: ids, offset: 0, stride: 4 },
    distances: { buffer: distances, offset: 0, stride: 4 },
    moreOutputs: outputs.slice(2).map(({ buffer, words }) => ({ buffer, offset: 0, stride: 4 * words })),
  };
}
