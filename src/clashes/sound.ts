// Finds how far parts get from each other's surfaces, in the rounds of shaders/clashes/sound.kernel.wgsl.
import { Job as JobLayout } from '../../shaders/clashes/job.wgsl';
import soundSource, { Cell, MOST_JOBS, PROBE, Progress, Sample, Tally } from '../../shaders/clashes/sound.kernel.wgsl';
import { watchingErrors } from '../gpu/failures.js';
import { openingWidthOf } from '../math/clash-lengths.js';
import { groupedBy, type Job, type PackedJobs, packJobs } from './jobs.js';
import { LABEL, type Section } from './meshes.js';
import { LEAST_THREAD_STEPS, type Workshop } from './workshop.js';

/**
 * What to look for: the deepest point in the target, any point outside it, or any point in it of a walker whose
 * surface is known not to meet it.
 */
export type Aim = 'deepest' | 'outside' | 'buried';

/** A question, which `sound` fills in with its answer. */
export interface Sounding extends Job {
  /** Only points that are farther than this from the target's surface count. */
  least: number;
  /** Points of the walker to try, as seen from the target's centre. */
  probes: number[][];
  /** Whether to try all of the walker's surface. */
  isWhole: boolean;
  found?: { gap: number; point: number[] };
  /** The budget ran out, so there may be a point that is farther. */
  isUndecided?: boolean;
}

/** For one section of the walker. */
interface SoundJob extends Job {
  sounding: Sounding;
  walked: Section;
}

/** What a round gives: how many cells the next has, the steps of each job, and the samples of each slice of threads. */
interface Listed {
  cells: number;
  steps: Float64Array;
  samples: Uint32Array[];
}

/** A thread's progress is large, so there are fewer than in a search. */
const MOST_THREADS = 2 ** 16;
const SAMPLES_AT = Tally.bytes + 4 * MOST_JOBS;

export async function sound(workshop: Workshop, soundings: Sounding[], aim: Aim): Promise<void> {
  const jobs = soundings.flatMap((sounding) => {
    const { walker, target, isWhole } = sounding;
    if (aim !== 'outside' && target.outline.enclosure().isFlat) return [];
    return walker.sections
      .slice(0, isWhole ? undefined : 1)
      .map((walked): SoundJob => ({ sounding, walker, target, walked }));
  });
  const size = Math.min(MOST_JOBS, workshop.limits.jobs);
  for (const group of groupedBy(jobs, ({ walked, target }) => [walked.set, target.sections[0].set]))
    for (let first = 0; first < group.length; first += size)
      await soundInHalves(workshop, group.slice(first, first + size), aim);
}

/** Jobs that together have too many cells start again, with what they have found so far. */
async function soundInHalves(workshop: Workshop, jobs: SoundJob[], aim: Aim): Promise<void> {
  if (await soundBatch(workshop, jobs, aim)) return;
  const middle = jobs.length >> 1;
  if (middle === 0) jobs[0].sounding.isUndecided = true;
  else for (const half of [jobs.slice(0, middle), jobs.slice(middle)]) await soundInHalves(workshop, half, aim);
}

/** Returns false if a round had too many cells. */
async function soundBatch(workshop: Workshop, jobs: SoundJob[], aim: Aim): Promise<boolean> {
  const { pass, limits, upload } = workshop;
  const packed = packJobs(jobs);
  const stepsLeft = jobs.map(({ walker, walked, target }, index) => {
    const enclosure = target.outline.enclosure();
    packed.setLength(index, 'width', enclosure.isClosed ? 0 : openingWidthOf(target, enclosure));
    packed.floats[index * JobLayout.words + JobLayout.at.outward] = enclosure.volume < 0 === target.isMirrored ? 1 : -1;
    const isOneShell = aim === 'buried' && walker.outline.shellPoints().length === 1;
    packed.words[index * JobLayout.words + JobLayout.at.walkerIsOneShell] = Number(isOneShell);
    const triangles = target.sections.reduce((sum, section) => sum + section.triangles, walked.triangles);
    return limits.pairSteps + limits.triangleSteps * triangles;
  });
  const firstCells = packCells(jobs, packed);
  let count = firstCells.length / Cell.words;
  if (count > limits.cells) return false;
  const runRound = await prepareRounds(workshop, jobs, aim);

  for (let round = 0; count > 0; round++) {
    jobs.forEach(({ sounding }, index) => {
      sounding.isUndecided ||= stepsLeft[index] < 0;
      const isOver = sounding.isUndecided || (sounding.found && aim !== 'deepest');
      packed.setLength(
        index,
        'tolerance',
        isOver ? -1 / packed.scales[index] : (sounding.found?.gap ?? sounding.least),
      );
    });
    const uploadInputs = () => {
      upload('jobs', packed.words);
      if (round > 0) return;
      upload('parts', packed.parts);
      upload('cells 0', firstCells);
    };
    const room = Math.min(Math.max(4 * count, 1024), limits.cells);
    const [, listed] = await Promise.all([
      watchingErrors(pass.device, LABEL, uploadInputs),
      runRound(round, count, room),
    ]);
    if (listed.cells > limits.cells) return false;
    for (let index = 0; index < jobs.length; index++) stepsLeft[index] -= listed.steps[index];
    for (const samples of listed.samples) takeSamples(jobs, packed, samples);
    count = listed.cells;
  }
  return true;
}

function packCells(jobs: SoundJob[], { scales }: PackedJobs): Uint32Array {
  const count = jobs.reduce((sum, { sounding }) => sum + sounding.probes.length + Number(sounding.isWhole), 0);
  const words = new Uint32Array(Cell.words * count);
  const floats = new Float32Array(words.buffer);
  let start = 0;
  function add(job: number, node: number, point: number[]): void {
    words[start + Cell.at.job] = job;
    words[start + Cell.at.node] = node;
    for (const corner of [Cell.at.a, Cell.at.b, Cell.at.c])
      for (let k = 0; k < point.length; k++) floats[start + corner + k] = scales[job] * point[k];
    start += Cell.words;
  }
  jobs.forEach(({ sounding }, job) => {
    if (sounding.isWhole) add(job, 0, []);
    for (const probe of sounding.probes) add(job, PROBE, probe);
  });
  return words;
}

/** Samples come in no fixed order, so ties go by the point. */
function takeSamples(jobs: SoundJob[], { scales, pointOf }: PackedJobs, words: Uint32Array): void {
  const floats = new Float32Array(words.buffer, words.byteOffset);
  for (let start = 0; start < words.length; start += Sample.words) {
    const job = words[start + Sample.at.job];
    const { sounding } = jobs[job];
    const [gap, point] = [floats[start + Sample.at.gap] / scales[job], pointOf(job, floats, start + Sample.at.point)];
    const best = sounding.found;
    if (
      !best ||
      (gap - best.gap || point[0] - best.point[0] || point[1] - best.point[1] || point[2] - best.point[2]) > 0
    )
      sounding.found = { gap, point };
  }
}

/** Gives a function that runs a round, with room for so many new cells or, if that is too little, again with more. */
async function prepareRounds(workshop: Workshop, jobs: SoundJob[], aim: Aim) {
  const { limits, buffer, submitAndDownload } = workshop;
  const [walkerSet, targetSets] = [jobs[0].walked.set, jobs[0].target.sections.map(({ set }) => set)];
  const record = await recorderFor(workshop, walkerSet, targetSets);
  const sliceSize = Math.min(limits.threads, MOST_THREADS);

  /** Takes as many submits as it needs to keep each short. */
  async function runSlice(round: number, firstCell: number, threads: number, room: number): Promise<Uint32Array> {
    for (let submit = 0; ; submit++) {
      const encode = (encoder: GPUCommandEncoder) => {
        buffer(`cells ${(round + 1) % 2}`, Cell.bytes * room);
        buffer('progress', Progress.bytes * threads);
        buffer('ledger', SAMPLES_AT + Sample.bytes * threads);
        record(encoder, { walkerSet, targetSets, aim, round, firstCell, threads, submit });
      };
      const [ledger] = await submitAndDownload(encode, { ledger: SAMPLES_AT + Sample.bytes * threads });
      if (ledger[Tally.at.paused] === 0) return ledger;
    }
  }

  return async function runRound(round: number, count: number, room: number): Promise<Listed> {
    const listed: Listed = { cells: 0, steps: new Float64Array(jobs.length), samples: [] };
    for (let first = 0; first < count && listed.cells <= limits.cells; first += sliceSize) {
      const ledger = await runSlice(round, first, Math.min(sliceSize, count - first), room);
      listed.cells = ledger[Tally.at.cells];
      for (let job = 0; job < jobs.length; job++) listed.steps[job] += ledger[Tally.words + job];
      listed.samples.push(ledger.slice(SAMPLES_AT / 4, SAMPLES_AT / 4 + Sample.words * ledger[Tally.at.samples]));
    }
    const fits = Cell.bytes * listed.cells <= buffer(`cells ${(round + 1) % 2}`).size;
    return fits || listed.cells > limits.cells ? listed : runRound(round, count, listed.cells);
  };
}

function recorderFor({ pass, limits, buffer, recorder }: Workshop, walkerSet: GPUBuffer, targetSets: GPUBuffer[]) {
  const SETS_DIFFER = targetSets.some((set) => set !== walkerSet);
  const kernel = pass.kernel(soundSource, { SETS_DIFFER }, pass.tuning.busyWorkgroup);
  // A submit has a dispatch for each section, and those share a thread's steps.
  const threadSteps = Math.max(Math.ceil(limits.threadSteps / targetSets.length), LEAST_THREAD_STEPS);
  return recorder(
    `sound ${SETS_DIFFER} ${targetSets.length}`,
    (commands, { walkerSet, targetSets, aim, round, firstCell, threads, submit }) => {
      const ledger = buffer('ledger');
      // Steps and pauses count for a submit, cells for a round, and the rest for a slice.
      commands.clear(ledger, 0, 4 * (submit > 0 ? Tally.at.samples : firstCell > 0 ? Tally.at.cells : Tally.words));
      if (submit === 0) commands.clear(ledger, Tally.bytes, 4 * MOST_JOBS);
      for (const [section, targetSet] of targetSets.entries()) {
        commands.run(kernel, threads, {
          firstCell,
          outside: aim === 'outside',
          apart: aim === 'buried',
          section,
          sections: targetSets.length,
          threadSteps,
          submitSteps: limits.submitSteps,
          resumes: submit > 0 || section > 0,
          jobs: buffer('jobs'),
          parts: buffer('parts'),
          walkerSet,
          targetSet,
          cells: buffer(`cells ${round % 2}`),
          nextCells: buffer(`cells ${(round + 1) % 2}`),
          progress: buffer('progress'),
          ledger,
        });
      }
    },
    { walkerSet, targetSets, aim: 'deepest' as Aim, round: 0, firstCell: 0, threads: 1, submit: 0 },
  );
}
