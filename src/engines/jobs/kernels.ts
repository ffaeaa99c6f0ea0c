// The dispatches that cull a table of jobs: mark, scan and pack.
import markSource from '../../../shaders/engines/mark-instances.kernel.wgsl';
import packSource from '../../../shaders/engines/pack-instances.kernel.wgsl';
import type { Plan } from '../../gpu/commands.js';
import { countUpTo } from '../../gpu/count.js';
import type { BufferArgument } from '../../gpu/kernel-types.js';
import type { PassBuilder } from '../../gpu/pass.js';
import { compilePlan } from '../../gpu/replay.js';
import { createScan } from '../../sort/scan.js';
import { MARKS_PER_WORD } from './job.js';

/** `occluders` are in the frustum and showed in the last frame; the `unhidden` pass the pyramid too. */
export type Stage = 'frustum' | 'occluders' | 'unhidden';

export type Scan = ReturnType<typeof createScan>;

/** What only the stages of occlusion bind. */
export type DepthInputs = Record<'depthView' | 'pyramid' | 'triangles', BufferArgument>;

export const NO_DEPTH: DepthInputs = { depthView: null, pyramid: null, triangles: null };

/** Jobs or batches that are culled together. */
export interface Cullable {
  encode(encoder: GPUCommandEncoder, stage: Stage, depth: DepthInputs): void;
}

export interface CullInputs
  extends Record<'jobs' | 'activeJobs' | 'views' | 'lists' | 'sources' | 'output' | 'lastMarks', BufferArgument> {
  scan: Scan;
  jobCount: number;
  markWords: number;
}

/** Its buffer starts with the marks. */
export const createMarkScan = (pass: PassBuilder, words: number) =>
  createScan(pass, 'marks', words, 'instances', words);

export function cullPlan(pass: PassBuilder, stage: Stage): Plan<CullInputs & DepthInputs, void> {
  const RUN = Math.min(pass.tuning.itemRun, MARKS_PER_WORD);
  const mark = pass.kernel(markSource, { RUN, STAGE: stage }, pass.tuning.busyWorkgroup);
  const pack = pass.kernel(packSource, { RUN }, pass.tuning.busyWorkgroup);

  return (commands, inputs) => {
    const { scan, markWords } = inputs;
    const { sums, first: firstSum } = scan;
    const threads = (MARKS_PER_WORD * markWords) / RUN;
    commands.clear(sums);
    commands.run(mark, threads, { ...inputs, firstSum, sums });
    const levels = scan.encode(commands, { items: countUpTo(markWords) });
    commands.run(pack, threads, { ...inputs, levels, sums });
  };
}

export function compileStage(pass: PassBuilder, stage: Stage): Promise<unknown> {
  const scan = createMarkScan(pass, 0);
  pass.memory.free(scan.sums);
  const buffers = {
    jobs: null,
    activeJobs: null,
    views: null,
    lists: null,
    sources: null,
    output: null,
    lastMarks: null,
  };
  return compilePlan(pass, cullPlan(pass, stage), { ...buffers, ...NO_DEPTH, scan, jobCount: 1, markWords: 2 ** 24 });
}
