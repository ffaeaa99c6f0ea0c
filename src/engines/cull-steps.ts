import markSource from '../../shaders/engines/mark-instances.kernel.wgsl';
import packSource from '../../shaders/engines/pack-instances.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import { countUpTo } from '../gpu/count.js';
import type { BufferArgument } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import { type Load, MARKS_PER_WORD, startLoad } from './load.js';
import { createShelf, noRoom } from './shelves.js';

/** What only the stages of occlusion bind. */
type Depth = Partial<Record<'lastMarks' | 'depthView' | 'pyramid', BufferArgument>>;

/** Returns a function that lists the dispatches for all of a load's jobs: mark, scan and pack. */
export function cullSteps(pass: PassBuilder, stage: 'frustum' | 'occluders' | 'unhidden') {
  const RUN = Math.min(pass.tuning.itemRun, MARKS_PER_WORD);
  const mark = pass.kernel(markSource, { RUN, STAGE: stage }, pass.tuning.busyWorkgroup);
  const pack = pass.kernel(packSource, { RUN }, pass.tuning.busyWorkgroup);

  return (commands: Commands, { shelf, jobs, used }: Load, depth: Depth = {}): void => {
    const { sources, output, table, scan } = shelf;
    const { lastMarks = null, depthView = null, pyramid = null } = depth;
    const { sums, first: firstSum } = scan;
    const threads = (MARKS_PER_WORD * used.marks) / RUN;
    const jobCount = jobs.size;
    commands.clear(sums);
    commands.run(mark, threads, { jobCount, firstSum, jobs: table, sources, sums, lastMarks, depthView, pyramid });
    const levels = scan.encode(commands, { items: countUpTo(used.marks) });
    commands.run(pack, threads, { levels, jobCount, jobs: table, table, sources, sums, output });
  };
}

/** For dry runs: a load that takes the most dispatches. */
export function heaviestLoad(pass: PassBuilder): Load {
  const load = startLoad(createShelf(pass, noRoom()));
  load.shelf.free();
  load.used.marks = 2 ** 24;
  return load;
}
