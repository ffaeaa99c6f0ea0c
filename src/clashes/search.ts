import { Job as JobLayout } from '../../shaders/clashes/job.wgsl';
import { RACE_HEADER_BYTES } from '../../shaders/clashes/race.wgsl';
import searchSource, { Place } from '../../shaders/clashes/search.kernel.wgsl';
import witnessesSource from '../../shaders/clashes/witnesses.kernel.wgsl';
import { writeBuffer } from '../gpu/device.js';
import { submitChecked } from '../gpu/failures.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Forest } from './forest.js';
import { type Job, packJobs } from './jobs.js';

/** The most of each in one batch, and the buckets that a thread takes. */
export interface SearchSizes {
  jobs: number;
  threads: number;
  span: number;
  /** The steps that a thread takes in one submit: at least two, or it would never get past a bucket. */
  threadSteps: number;
  /** No more threads start once they have together taken this many. */
  submitSteps: number;
}

interface Batch {
  walker: Forest;
  target: Forest;
  jobCount: number;
  threads: number;
  /** After the first, the threads go on from where the last round left them. */
  round: number;
}

const WITNESS_BYTES = 8;
const SETTING = 'a batch of pairs';

export function createClashSearch(pass: PassBuilder, forests: Forest[], sizes: SearchSizes, margin: number) {
  const { device, memory, tuning } = pass;
  const { span, threadSteps, submitSteps } = sizes;
  const jobs = memory.storage('jobs', sizes.jobs * JobLayout.bytes, SETTING);
  const race = memory.storage('race', RACE_HEADER_BYTES + 4 * sizes.jobs, SETTING);
  const places = memory.storage('places', 2 * Place.bytes * sizes.threads, SETTING);
  const finds = memory.storage('finds', WITNESS_BYTES * sizes.threads, SETTING);
  const witnesses = memory.storage('witnesses', WITNESS_BYTES * sizes.jobs, SETTING);
  const search = pass.kernel(searchSource, { HAS_MARGIN: margin > 0 }, tuning.busyWorkgroup);

  const record = pass.recorder(
    (commands, { walker, target, jobCount, threads, round }: Batch) => {
      const resumes = round > 0;
      commands.clear(race, 0, resumes ? RACE_HEADER_BYTES : race.size);
      commands.run(search, threads, {
        jobCount,
        span,
        threadSteps,
        submitSteps,
        resumes,
        readAt: (round % 2) * sizes.threads,
        writeAt: ((round + 1) % 2) * sizes.threads,
        jobs,
        walkerNodes: walker.nodes,
        walkerFaces: walker.faces,
        targetNodes: target.nodes,
        targetFaces: target.faces,
        race,
        finds,
        places,
      });
      commands.run(pass.kernel(witnessesSource, {}), jobCount, { race, finds, witnesses });
    },
    [{ walker: forests[0], target: forests[0], jobCount: 1, threads: 1, round: 0 }],
  );

  /**
   * For each job, a triangle of its walker and one of its target, or FREE_SLOT twice. The walkers must all be in one forest,
   * and so must the targets. It takes as many submits as it needs to keep each short.
   */
  async function searchJobs(batch: Job[]): Promise<Uint32Array> {
    const { words, threads } = packJobs(batch, span, margin);
    const [walker, target] = [batch[0].walker, batch[0].target].map(({ section }) => forests[section.forest]);
    const found = { buffer: witnesses, size: WITNESS_BYTES * batch.length };
    const header = { buffer: race, size: RACE_HEADER_BYTES };
    for (let round = 0, left = threads; ; round++) {
      await submitChecked(device, pass.label, (encoder) => {
        if (round === 0) writeBuffer(device, jobs, 0, words);
        record(encoder, { walker, target, jobCount: batch.length, threads: left, round });
      });
      const [[, paused], answer] = await pass.read([header, found], (_, take) =>
        Promise.all([take(header), take(found)]),
      );
      if (paused === 0) return answer;
      left = paused;
    }
  }

  return { searchJobs };
}
