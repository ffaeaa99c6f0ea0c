// The part of a batch that goes through one shelf: where each job, column and call gets its place.
import { DrawIndexedArgs } from '../../shaders/lib/outputs.wgsl';
import type { Call, Column, CulledCall, Items, Job } from './job.js';
import { type Copy, noRoom, type Room, type Shelf } from './shelves.js';
import { bytesRead, wordsIn } from './sources.js';

export interface PlacedJob {
  job: Job;
  /** Where its marks start. */
  firstWord: number;
  /** Where its marks were in the last frame, for occlusion. */
  lastFirstWord?: number;
  /** Each `output` is a word of the shelf's output. */
  columns: { column: Column; output: number }[];
  calls: { call: Call; output: number }[];
}

export interface Load {
  shelf: Shelf;
  jobs: Map<Job, PlacedJob>;
  used: Room;
  /** The sources that its jobs read, and how many bytes of each. */
  reads: Map<Items['contents'], { items: Items; bytes: number }>;
}

export const startLoad = (shelf: Shelf): Load => ({ shelf, jobs: new Map(), used: noRoom(), reads: new Map() });

export const MARKS_PER_WORD = 32;
export const markWordsFor = (count: number) => Math.ceil(count / MARKS_PER_WORD);
export const strideWordsOf = ({ items, withId }: Column) => (items ? items.stride / 4 : 0) + Number(withId);

function findColumn(placed: PlacedJob | undefined, { items, withId }: Column) {
  return placed?.columns.find(
    ({ column }) =>
      column.withId === withId &&
      column.items?.contents === items?.contents &&
      column.items?.offset === items?.offset &&
      column.items?.stride === items?.stride,
  );
}

/** With room for the count to double, but not for all of a buffer that is mostly unused. */
function wordsToKeep(items: Items, job: Job): number {
  return Math.min(wordsIn(items), (2 * bytesRead(items, job)) / 4);
}

function isKept(shelf: Shelf | undefined, items: Items, job: Job): boolean {
  return 4 * (shelf?.copies.get(items.contents)?.words ?? 0) >= bytesRead(items, job);
}

/** The most room that a call would add to a load, or would take on an empty shelf. */
export function roomFor(load: Load | undefined, job: Job, call: Call, sources: Items[]): Room {
  const placed = load?.jobs.get(job);
  const room = { sources: 0, output: DrawIndexedArgs.words, marks: placed ? 0 : markWordsFor(job.count) };
  for (const items of sources) if (!isKept(load?.shelf, items, job)) room.sources += wordsToKeep(items, job);
  for (const column of call.columns) if (!findColumn(placed, column)) room.output += job.count * strideWordsOf(column);
  return room;
}

export function hasRoom({ shelf, used }: Load, more: Room): boolean {
  const { room, usedSources } = shelf;
  return (
    usedSources + more.sources <= room.sources &&
    used.output + more.output <= room.output &&
    used.marks + more.marks <= room.marks
  );
}

/** The load must have room for it. */
export function place(load: Load, job: Job, call: Call, sources: Items[], batch: number): CulledCall {
  const { shelf, used } = load;
  for (const items of sources) noteRead(load, items, job, batch);
  let placed = load.jobs.get(job);
  if (!placed) {
    placed = { job, firstWord: used.marks, columns: [], calls: [] };
    load.jobs.set(job, placed);
    used.marks += markWordsFor(job.count);
  }
  const columnOffsets: number[] = [];
  for (const column of call.columns) {
    const known = findColumn(placed, column);
    columnOffsets.push(4 * (known?.output ?? used.output));
    if (known) continue;
    placed.columns.push({ column, output: used.output });
    used.output += job.count * strideWordsOf(column);
  }
  const argsOffset = 4 * used.output;
  placed.calls.push({ call, output: used.output });
  used.output += DrawIndexedArgs.words;
  return { buffer: shelf.output, argsOffset, columnOffsets };
}

function noteRead({ shelf, reads }: Load, items: Items, job: Job, batch: number): void {
  const { contents } = items;
  if (!isKept(shelf, items, job)) {
    const words = wordsToKeep(items, job);
    shelf.copies.set(contents, { start: shelf.usedSources, words, bytes: 0, version: Number.NaN, lastBatch: batch });
    shelf.usedSources += words;
  }
  (shelf.copies.get(contents) as Copy).lastBatch = batch;
  const bytes = bytesRead(items, job);
  if (bytes > (reads.get(contents)?.bytes ?? 0)) reads.set(contents, { items, bytes });
}

/** Brings the shelf's copies up to date. */
export function refreshCopies(queue: GPUQueue, encoder: GPUCommandEncoder, { shelf, reads }: Load): void {
  for (const [contents, { items, bytes }] of reads) {
    const copy = shelf.copies.get(contents) as Copy;
    const version = items.version();
    if (version === copy.version && bytes <= copy.bytes) continue;
    if ('size' in contents) encoder.copyBufferToBuffer(contents, 0, shelf.sources, 4 * copy.start, bytes);
    else queue.writeBuffer(shelf.sources, 4 * copy.start, contents as Float32Array<ArrayBuffer>, 0, bytes / 4);
    copy.version = version;
    copy.bytes = bytes;
  }
}
