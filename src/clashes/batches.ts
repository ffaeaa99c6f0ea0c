// Tests candidate pairs of parts down to their triangles, a batch at a time.

import { FAN } from '../../shaders/clashes/forest.wgsl';
import type { TriangleMesh } from '../arguments/clashes.js';
import { FREE_SLOT } from '../constants.js';
import { submitChecked } from '../gpu/failures.js';
import { buildPass } from '../gpu/pass.js';
import { THREAD_STEPS, type TuningOptions, type TuningTable } from '../gpu/tuning.js';
import { createForests } from './forest.js';
import { type Job, jobFor, type PlacedSection, place, threadsOf } from './jobs.js';
import { createClashSearch, type SearchSizes } from './search.js';
import { planForests } from './sections.js';

export interface ClashScene extends TuningOptions {
  meshes: readonly TriangleMesh[];
  matrices: Float32Array | Float64Array;
  meshIndex: Uint32Array;
  margin: number;
}

/** The most in one batch. They keep each buffer well within the default limits. */
const BATCH_LIMITS = { faces: 2 ** 20, jobs: 2 ** 15, threads: 2 ** 18 };

type Limits = typeof BATCH_LIMITS & Partial<Pick<SearchSizes, 'threadSteps' | 'submitSteps'>>;

/** More than most threads take. A batch has no more threads than a submit has room for at this rate. */
const USUAL_STEPS = 512;

const LABEL = 'findClashes';

/** For each entry of `pairs`, a triangle of that part which shows the clash, or FREE_SLOT if there is none. */
export async function findWitnesses(
  device: GPUDevice,
  { meshes, matrices, meshIndex, margin, tuning }: ClashScene,
  pairs: Uint32Array,
  lowerLimits: Partial<Limits> = {},
): Promise<Uint32Array> {
  const limits = { ...BATCH_LIMITS, ...lowerLimits };
  const used = new Set<number>();
  for (const part of pairs) used.add(meshIndex[part]);
  const { forests: plans, sectionsOf } = planForests(meshes, used, limits.faces);
  const placed: PlacedSection[][] = [];
  function sectionsAt(part: number): PlacedSection[] {
    placed[part] ??= (sectionsOf[meshIndex[part]] ?? []).map((section) =>
      place(section, matrices.subarray(16 * part, 16 * part + 16)),
    );
    return placed[part];
  }
  function* everyJob(): Generator<Job> {
    for (let pair = 0; pair < pairs.length / 2; pair++)
      for (const first of sectionsAt(pairs[2 * pair]))
        for (const second of sectionsAt(pairs[2 * pair + 1])) yield jobFor(pair, first, second);
  }

  const triangles = new Uint32Array(pairs.length).fill(FREE_SLOT);
  const work = { jobs: 0, buckets: 0 };
  for (const { walker } of everyJob()) {
    work.jobs++;
    work.buckets += walker.section.buckets;
  }
  if (work.jobs === 0) return triangles;

  const pass = await buildPass(device, LABEL, { tuning, maxEncodes: 1 }, (builder) => {
    const { forests, encodeForest } = createForests(builder, plans);
    const sizes = sizesFor(builder.tuning, work, limits);
    return { forests, encodeForest, sizes, ...createClashSearch(builder, forests, sizes, margin) };
  });
  try {
    for (const forest of pass.forests) {
      await submitChecked(device, LABEL, (encoder) => pass.encodeForest(encoder, forest));
      // Waiting keeps the uploads of many forests from piling up.
      if (plans.length > 1) await pass.readStatus();
    }
    const isOpen = ({ pair }: Job) => triangles[2 * pair] === FREE_SLOT;
    for (const batch of inBatches(everyJob(), pass.sizes, isOpen)) {
      const witnesses = await pass.searchJobs(batch);
      for (const [index, job] of batch.entries()) {
        if (!isOpen(job)) continue;
        triangles[2 * job.pair + Number(job.swapped)] = witnesses[2 * index];
        triangles[2 * job.pair + Number(!job.swapped)] = witnesses[2 * index + 1];
      }
    }
    return triangles;
  } finally {
    pass.destroy();
  }
}

/** A thread takes a larger subtree, which it can often reject whole, once there are threads to spare. */
function sizesFor(tuning: TuningTable, work: { jobs: number; buckets: number }, limits: Limits) {
  const [enoughThreads, widest] = tuning.cooperative ? [2 ** 18, 16] : [2 ** 12, 256];
  let span = 1;
  while (span < widest && work.buckets / (span * FAN) >= enoughThreads) span *= FAN;
  const threads = Math.min(
    Math.ceil(work.buckets / span) + work.jobs,
    limits.threads,
    tuning.submitSteps / USUAL_STEPS,
  );
  const { threadSteps = THREAD_STEPS, submitSteps = tuning.submitSteps } = limits;
  return { jobs: Math.min(work.jobs, limits.jobs), threads, span, threadSteps, submitSteps };
}

/** Gathers the jobs that are still wanted into batches, each between two forests. */
function* inBatches(jobs: Iterable<Job>, sizes: SearchSizes, isWanted: (job: Job) => boolean): Generator<Job[]> {
  const filling = new Map<number, { jobs: Job[]; threads: number }>();
  for (const job of jobs) {
    if (!isWanted(job)) continue;
    const key = job.walker.section.forest * 2 ** 16 + job.target.section.forest;
    const threads = threadsOf(job, sizes.span);
    let batch = filling.get(key);
    if (!batch || batch.jobs.length === sizes.jobs || batch.threads + threads > sizes.threads) {
      if (batch) yield batch.jobs;
      batch = { jobs: [], threads: 0 };
      filling.set(key, batch);
    }
    batch.jobs.push(job);
    batch.threads += threads;
  }
  for (const batch of filling.values()) yield batch.jobs;
}
