// How much rays and nearest queries may do in all, and in one submit. shaders/query/budget.wgsl holds them to it.
import { Pause, Progress, VISITS_IN_A_CHARGE } from '../../shaders/query/budget.wgsl';
import { checkInteger } from '../arguments/values.js';
import type { Commands } from '../gpu/commands.js';
import { countUpTo } from '../gpu/count.js';
import { submitChecked } from '../gpu/failures.js';
import type { ItemCount, Threads } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import { THREAD_STEPS } from '../gpu/tuning.js';

/** The most that the default lets one encode of a pass visit, and one query in it. A slow GPU needs about a second. */
export const MOST_IN_AN_ENCODE = 2 ** 30;
export const MOST_IN_A_QUERY = 2 ** 17;

/** A step down the tree visits both children. */
const VISITS_IN_A_STEP = 2;
/** Visits that are too few to be charged still add up, so a submit takes only as many queries as it has these. */
const VISITS_OF_A_QUERY = 256;
const NO_LIMIT = 2 ** 32 - 1;
const SCOUT_BITS = 7;
const SCOUTS_FROM = 2 ** 16;

/** The tasks of one dispatch, and what they may spend, in charges. */
export interface Allowance {
  firstTask: number;
  firstPause: number;
  scoutBits: number;
  budget: number;
  threadBudget: number;
  pauseAfter: number;
  spending: GPUBuffer;
}

export type RunWalks = (commands: Commands, threads: Threads, allowance: Allowance) => void;

/** The queries of one encode, and the work on them. Each step needs the one before it to be complete. */
export interface Search {
  count: ItemCount;
  walks: RunWalks[];
  /** What is left once the walks have ended, for so many of the queries. */
  describe?(commands: Commands, count: ItemCount): void;
}

export interface Budget {
  /** Runs an encode's search. */
  start(commands: Commands, search: Search): void;
  /** Submits whatever the last encode left undone. Without it, walks do not pause. */
  finish?(search: Search): Promise<void>;
}

export type BudgetMaker = (pass: PassBuilder, maxVisits: number | undefined, capacity: number) => Budget;

export function checkMaxVisits(maxVisits: number | undefined): number | undefined {
  return maxVisits === undefined ? undefined : checkInteger('maxVisits', maxVisits, 0, 2 ** 41);
}

const inCharges = (visits: number) => Math.floor(visits / VISITS_IN_A_CHARGE);
const defaultVisits = (queries: number) => 2 ** 27 + 8192 * queries;

/** A step has at most two dispatches. */
function reserveForAStep(commands: Commands): void {
  commands.reserve(0);
  commands.reserve(0);
}

/** A pass has one submit, so by default it gives up on what would make that long. */
export const inOneSubmit: BudgetMaker = (pass, maxVisits) => {
  const spending = pass.memory.storage('spending', Progress.bytes);
  const threadBudget = maxVisits === undefined ? inCharges(MOST_IN_A_QUERY) : NO_LIMIT;

  function start(commands: Commands, { count, walks, describe }: Search): void {
    const budget = inCharges(maxVisits ?? Math.min(defaultVisits(count.most), MOST_IN_AN_ENCODE));
    const all = { firstTask: 0, firstPause: 0, scoutBits: 0, budget, threadBudget, pauseAfter: NO_LIMIT, spending };
    commands.clear(spending);
    // A software adapter would take a minute to use up the budget, so a sample tells if the whole would need twice that.
    if (!pass.tuning.cooperative && maxVisits === undefined && count.most >= SCOUTS_FROM)
      walks[0](commands, count.threads(2 ** SCOUT_BITS), {
        ...all,
        scoutBits: SCOUT_BITS,
        budget: (2 * budget) >> SCOUT_BITS,
      });
    for (const run of walks) run(commands, count.threads(), all);
    describe?.(commands, count);
  }

  return { start };
};

/** A one-call function takes its queries a batch at a time, and submits each until all its walks have ended. */
export const inManySubmits: BudgetMaker = (pass, maxVisits, capacity) => {
  const submitVisits = VISITS_IN_A_STEP * pass.tuning.submitSteps;
  const batch = Math.min(capacity, submitVisits / VISITS_OF_A_QUERY);
  const spending = pass.memory.storage('spending', Progress.bytes + Pause.bytes * batch);
  const progress = { buffer: spending, size: Progress.bytes };
  const { at } = Progress;
  const allowance = (firstPause: number, firstTask: number, spent: number): Allowance => ({
    firstTask,
    firstPause,
    scoutBits: 0,
    budget: inCharges(maxVisits ?? defaultVisits(capacity)),
    threadBudget: inCharges(VISITS_IN_A_STEP * THREAD_STEPS),
    pauseAfter: spent + inCharges(submitVisits),
    spending,
  });
  // These leave the report as it is, so that it adds up over all submits.
  const record = pass.silentRecorder(
    (commands, { plan }: { plan(commands: Commands): void }) => plan(commands),
    [{ plan: reserveForAStep }],
  );

  const submit = (plan: (commands: Commands) => void) =>
    submitChecked(pass.device, pass.label, (encoder) => record(encoder, { plan }));

  function start(commands: Commands, { count, walks, describe }: Search): void {
    commands.clear(spending);
    // The later steps get no threads yet, but are compiled.
    for (const [step, run] of walks.entries())
      run(commands, step === 0 ? Math.min(batch, count.most) : 0, allowance(0, 0, 0));
    describe?.(commands, countUpTo(0));
  }

  /** Goes on after the batch that starts at `first`. */
  async function finishWalks(most: number, run: RunWalks, first: number): Promise<void> {
    for (;;) {
      const words = await pass.read([progress], (_, take) => take(progress));
      const startsBatch = words[at.leftTo] === 0;
      if (startsBatch) first += batch;
      if (words[at.isStopped] || first >= most) return;
      const [from, to] = startsBatch ? [first, Math.min(first + batch, most)] : [~words[at.leftFrom], words[at.leftTo]];
      await submit((commands) => {
        commands.clear(spending, 4 * at.leftFrom, startsBatch ? undefined : Progress.bytes - 4 * at.leftFrom);
        run(commands, to - from, allowance(first, from, words[at.charges]));
      });
    }
  }

  async function finish({ count, walks, describe }: Search): Promise<void> {
    for (const [step, run] of walks.entries()) await finishWalks(count.most, run, step === 0 ? 0 : -batch);
    if (describe) await submit((commands) => describe(commands, count));
  }

  return { start, finish };
};
