// The dispatches that cull a list of batches: mark, scan and pack.
import markSource from '../../../shaders/engines/mark-entries.kernel.wgsl';
import packSource from '../../../shaders/engines/pack-entries.kernel.wgsl';
import type { Plan } from '../../gpu/commands.js';
import { countUpTo } from '../../gpu/count.js';
import type { BufferArgument } from '../../gpu/kernel-types.js';
import type { PassBuilder } from '../../gpu/pass.js';
import { compilePlan } from '../../gpu/replay.js';
import { MARKS_PER_WORD } from '../jobs/job.js';
import { createMarkScan, type DepthInputs, NO_DEPTH, type Scan, type Stage } from '../jobs/kernels.js';

export interface ListInputs
  extends DepthInputs,
    Record<'batches' | 'runs' | 'entries' | 'objects' | 'wasHidden' | 'output', BufferArgument> {
  scan: Scan;
  markWords: number;
}

export function listPlan(pass: PassBuilder, stage: Stage): Plan<ListInputs, void> {
  const RUN = Math.min(pass.tuning.itemRun, MARKS_PER_WORD);
  const mark = pass.kernel(markSource, { RUN, STAGE: stage }, pass.tuning.busyWorkgroup);
  const pack = pass.kernel(packSource, {}, pass.tuning.busyWorkgroup);

  return (commands, inputs) => {
    const { scan, markWords } = inputs;
    const { sums, first: firstSum } = scan;
    const entries = MARKS_PER_WORD * markWords;
    commands.clear(sums);
    commands.run(mark, entries / RUN, { ...inputs, firstSum, sums });
    const levels = scan.encode(commands, { items: countUpTo(markWords) });
    commands.run(pack, entries, { ...inputs, levels, sums });
  };
}

export function compileListStage(pass: PassBuilder, stage: Stage): Promise<unknown> {
  const scan = createMarkScan(pass, 0);
  pass.memory.free(scan.sums);
  const buffers = { batches: null, runs: null, entries: null, objects: null, wasHidden: null, output: null };
  return compilePlan(pass, listPlan(pass, stage), { ...buffers, ...NO_DEPTH, scan, markWords: 2 ** 24 });
}
