import markSource from '../../shaders/engines/mark-instances.kernel.wgsl';
import packSource from '../../shaders/engines/pack-instances.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import { countUpTo } from '../gpu/count.js';
import type { BufferArgument } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import { type Load, startLoad } from './load.js';
import { createShelf } from './shelves.js';

/** The most shelves that one batch can go through. */
export const MAX_SHELVES = 64;

type Depth = Partial<Record<'lastMarks' | 'depthView' | 'pyramid', BufferArgument>>;

/** Returns a function that lists the dispatches for all of a load's jobs: mark, scan and pack. */
export function cullSteps(pass: PassBuilder, stage: 'frustum' | 'occluders' | 'unhidden') {
  const RUN = Math.min(pass.tuning.itemRun, 32);
  const mark = pass.kernel(markSource, { RUN, STAGE: stage }, pass.tuning.busyWorkgroup);
  const pack = pass.kernel(packSource, { RUN }, pass.tuning.busyWorkgroup);

  return (commands: Commands, { shelf, jobs, used }: Load, depth: Depth = {}): void => {
    const { sources, output, table, scan } = shelf;
    const { lastMarks = null, depthView = null, pyramid = null } = depth;
    const { sums, first: firstSum } = scan;
    const threads = (32 * used.marks) / RUN;
    const jobCount = jobs.size;
    commands.clear(sums);
    commands.run(mark, threads, { jobCount, firstSum, jobs: table, sources, sums, lastMarks, depthView, pyramid });
    const levels = scan.encode(commands, { items: countUpTo(used.marks) });
    commands.run(pack, threads, { levels, jobCount, jobs: table, table, sources, sums, output });
  };
}

/** For dry runs: a load that takes the most dispatches. */
export function heaviestLoad(pass: PassBuilder): Load {
  const load = startLoad(createShelf(pass, { sources: 0, output: 0, marks: 0 }));
  load.shelf.free();
  load.used.marks = 2 ** 24;
  return load;
}
