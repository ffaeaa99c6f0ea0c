// Packs the jobs of shaders/clashes/job.wgsl, with the parts that they use.
import { Job as JobLayout, Part } from '../../shaders/clashes/job.wgsl';
import { normOf, type PlacedPart, scaleToFit, writePart } from './parts.js';

export interface Job {
  walker: PlacedPart;
  target: PlacedPart;
}

export type PackedJobs = ReturnType<typeof packJobs>;

/** Placing a corner takes five float32 operations, each of which may round the worst way. */
export const PLACING_ERROR = 5.5 * 2 ** -23;
/** Two points that lie within 1 of the origin are no further apart than this. */
const WIDEST_GAP = 2;

/** Fills in where the parts stand. The rest of each job is for the caller to set. */
export function packJobs(jobs: Job[]) {
  const words = new Uint32Array(jobs.length * JobLayout.words);
  const floats = new Float32Array(words.buffer);
  const [sizes, scales] = [new Float64Array(jobs.length), new Float64Array(jobs.length)];
  const slots = new Map<PlacedPart, number>();
  const slotOf = (part: PlacedPart) => slots.get(part) ?? slots.set(part, slots.size).size - 1;
  const { at } = JobLayout;
  jobs.forEach(({ walker, target }, index) => {
    const start = index * JobLayout.words;
    const offset = walker.center.map((value, k) => value - target.center[k]);
    sizes[index] = normOf(offset) + walker.radius + target.radius;
    const scale = scaleToFit(sizes[index]);
    scales[index] = scale;
    for (let k = 0; k < 3; k++) floats[start + at.offset + k] = scale * offset[k];
    words[start + at.walkerPart] = slotOf(walker);
    words[start + at.targetPart] = slotOf(target);
    floats[start + at.walkerScale] = Math.min(scale / walker.unit, 1);
    floats[start + at.targetScale] = Math.min(scale / target.unit, 1);
  });
  const parts = new Uint32Array(slots.size * Part.words);
  const partFloats = new Float32Array(parts.buffer);
  for (const [part, slot] of slots) writePart(partFloats, parts, slot * Part.words, part);

  return {
    words,
    floats,
    parts,
    sizes,
    scales,
    /** From the world's units. */
    setLength(job: number, field: 'margin' | 'tolerance' | 'width', length: number): void {
      floats[job * JobLayout.words + at[field]] = Math.min(scales[job] * length, WIDEST_GAP);
    },
    /** The world's point for three numbers of a job's space. */
    pointOf(job: number, numbers: Float32Array, start: number): number[] {
      return jobs[job].target.center.map((value, k) => value + numbers[start + k] / scales[job]);
    },
  };
}

/** In the order in which they first occur. */
export function groupedBy<T>(items: T[], keysOf: (item: T) => [object, object]): T[][] {
  const groups = new Map<object, Map<object, T[]>>();
  for (const item of items) {
    const [first, second] = keysOf(item);
    const inner = groups.get(first) ?? new Map<object, T[]>();
    const group = inner.get(second) ?? [];
    if (group.push(item) === 1) groups.set(first, inner.set(second, group));
  }
  return [...groups.values()].flatMap((inner) => [...inner.values()]);
}
