// Turns two parts into the jobs of shaders/clashes/job.wgsl: one for each two of their sections.
import { Job as JobLayout } from '../../shaders/clashes/job.wgsl';
import { combine, lengthOf, type Vector, xyz } from '../math/vector.js';
import type { Section } from './sections.js';

/** A section under a part's matrix. */
export interface PlacedSection {
  section: Section;
  matrix: Vector;
  center: number[];
  /** How far it reaches from its centre along x, y and z. */
  reach: number[];
  /** A bound on the float64 rounding in `center`. */
  centerError: number;
}

export interface Job {
  /** Which of the candidate pairs this is for, and whether the walker is that pair's second part. */
  pair: number;
  swapped: boolean;
  /** Threads share out the walker, and each searches the whole target. */
  walker: PlacedSection;
  target: PlacedSection;
}

/** A face that lies over more of the target's than this would make one thread's search long. */
const MOST_UNDER_A_FACE = 1024;
/** Placing a corner takes five float32 operations, each of which may round the worst way. */
const PLACING_ERROR = 5.5 * 2 ** -23;
/** Two points that lie within 1 of the origin are no further apart than this. */
const WIDEST_GAP = 2;

export function place(section: Section, matrix: Vector): PlacedSection {
  const [center, reach, sizes] = [xyz(matrix, 12), [0, 0, 0], xyz(matrix, 12).map(Math.abs)];
  for (let column = 0; column < 3; column++) {
    for (let row = 0; row < 3; row++) {
      const entry = matrix[4 * column + row];
      center[row] += entry * section.center[column];
      sizes[row] += Math.abs(entry * section.center[column]);
      reach[row] += Math.abs(entry) * section.half[column];
    }
  }
  return { section, matrix, center, reach, centerError: 2 ** -50 * lengthOf(sizes) };
}

/** The section with fewer faces walks, since that takes fewer threads, unless its faces are far the larger. */
export function jobFor(pair: number, first: PlacedSection, second: PlacedSection): Job {
  const [fewer, more] = first.section.buckets <= second.section.buckets ? [first, second] : [second, first];
  const covered = Math.min(lengthOf(fewer.reach) / lengthOf(more.reach), 1) ** 2;
  const isCoarse = covered * more.section.buckets > MOST_UNDER_A_FACE * fewer.section.buckets;
  const [walker, target] = isCoarse ? [more, fewer] : [fewer, more];
  return { pair, swapped: walker !== first, walker, target };
}

export function threadsOf({ walker }: Job, span: number): number {
  return Math.ceil(walker.section.buckets / span);
}

export function packJobs(jobs: Job[], span: number, margin: number) {
  const words = new Uint32Array(jobs.length * JobLayout.words);
  const floats = new Float32Array(words.buffer);
  const { at } = JobLayout;
  let threads = 0;
  jobs.forEach((job, index) => {
    const { walker, target } = job;
    const start = index * JobLayout.words;
    const offset = combine(walker.center, 1, target.center, -1);
    const size = lengthOf(offset) + lengthOf(walker.reach) + lengthOf(target.reach);
    // A power of two, which leaves the matrices exact.
    const scale = size > 0 ? 2 ** -Math.ceil(Math.log2(size)) : 1;
    for (let column = 0; column < 3; column++) {
      for (let entry = 4 * column; entry < 4 * column + 3; entry++) {
        floats[start + at.walkerToJob + entry] = scale * walker.matrix[entry];
        floats[start + at.targetToJob + entry] = scale * target.matrix[entry];
      }
      floats[start + at.walkerToJob + 12 + column] = scale * offset[column];
    }
    const slack = PLACING_ERROR * (size + margin) + walker.centerError + target.centerError;
    floats[start + at.margin] = Math.min(scale * (margin + slack), WIDEST_GAP);
    words[start + at.firstThread] = threads;
    words[start + at.walkerFirstBucket] = walker.section.firstBucket;
    words[start + at.walkerBuckets] = walker.section.buckets;
    words[start + at.targetFirstBucket] = target.section.firstBucket;
    words[start + at.targetBuckets] = target.section.buckets;
    threads += threadsOf(job, span);
  });
  return { words, threads };
}
