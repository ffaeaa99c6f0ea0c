import { Job as JobLayout } from '../../shaders/clashes/job.wgsl';
import searchSource from '../../shaders/clashes/search.kernel.wgsl';
import witnessesSource from '../../shaders/clashes/witnesses.kernel.wgsl';
import { writeBuffer } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Forest } from './forest.js';
import { type Job, packJobs } from './jobs.js';

/** The most of each in one batch, and the buckets that a thread takes. */
export interface SearchSizes {
  jobs: number;
  threads: number;
  span: number;
}

interface Batch {
  walker: Forest;
  target: Forest;
  jobCount: number;
  threads: number;
}

const WITNESS_BYTES = 8;
const SETTING = 'a batch of pairs';

export function createClashSearch(pass: PassBuilder, forests: Forest[], sizes: SearchSizes, margin: number) {
  const { device, memory, tuning } = pass;
  const { span } = sizes;
  const jobs = memory.storage('jobs', sizes.jobs * JobLayout.bytes, SETTING);
  const winners = memory.storage('winners', 4 * sizes.jobs, SETTING);
  const finds = memory.storage('finds', WITNESS_BYTES * sizes.threads, SETTING);
  const witnesses = memory.storage('witnesses', WITNESS_BYTES * sizes.jobs, SETTING);
  const search = pass.kernel(searchSource, { HAS_MARGIN: margin > 0 }, tuning.busyWorkgroup);

  const record = pass.recorder(
    (commands, { walker, target, jobCount, threads }: Batch) => {
      commands.clear(winners);
      commands.run(search, threads, {
        jobCount,
        span,
        jobs,
        walkerNodes: walker.nodes,
        walkerFaces: walker.faces,
        targetNodes: target.nodes,
        targetFaces: target.faces,
        winners,
        finds,
      });
      commands.run(pass.kernel(witnessesSource, {}), jobCount, { winners, finds, witnesses });
    },
    [{ walker: forests[0], target: forests[0], jobCount: 1, threads: 1 }],
  );

  return {
    /** The walkers must all be in one forest, and so must the targets. */
    encodeJobs(encoder: GPUCommandEncoder, batch: Job[]): void {
      const { words, threads } = packJobs(batch, span, margin);
      const [walker, target] = [batch[0].walker, batch[0].target].map(({ section }) => forests[section.forest]);
      writeBuffer(device, jobs, 0, words);
      record(encoder, { walker, target, jobCount: batch.length, threads });
    },
    /** For each job, a triangle of its walker and one of its target, or FREE_SLOT twice. */
    readWitnesses(jobCount: number): Promise<Uint32Array> {
      const range = { buffer: witnesses, size: WITNESS_BYTES * jobCount };
      return pass.read([range], (_, take) => take(range));
    },
  };
}
