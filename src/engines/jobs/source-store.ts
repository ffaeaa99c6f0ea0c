// One dispatch can bind only a few buffers, so the instance data of many meshes is copied into one.
import type { Memory } from '../../gpu/memory.js';
import type { Contents, Items } from '../uploads/contents.js';
import type { Job } from './job.js';

/** The place of one of the engine's buffers in a store. All numbers are words. */
interface Copy {
  start: number;
  room: number;
  /** How much of it jobs read, and how much is up to date if `version` is. */
  wanted: number;
  filled: number;
  version: number;
  /** The latest submit that brought it up to date. */
  serial: number;
}

/** How many times larger than is needed a new buffer is. */
export const HEADROOM = 1.25;
const SMALLEST = 1 << 14;

/** The most words that one binding can have. */
export function mostWordsOn({ limits }: GPUDevice): number {
  return Math.floor(Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize) / 4);
}

/** For a buffer that is kept unless it is too small or far too large: its new size in words, or 0. */
export function newSizeFor(words: number, size: number, most: number): number {
  if (size >= Math.max(words, 1) && size <= 2 * (words + SMALLEST)) return 0;
  return Math.min(Math.max(Math.ceil(HEADROOM * words), SMALLEST), most);
}

export class SourceStore {
  buffer: GPUBuffer | null = null;
  /** Changes when any copy moves, after which jobs must look theirs up again. */
  epoch = 0;
  readonly jobs = new Set<Job>();
  private readonly copies = new Map<Contents, Copy>();
  private size = 0;
  private end = 0;

  constructor(
    private readonly memory: Memory,
    private readonly most: number,
  ) {}

  /** Finds room for all that a job reads. Returns whether there was enough. */
  admit(job: Job): boolean {
    this.jobs.add(job);
    this.place(job);
    if (this.end > this.most) this.compact();
    if (this.end <= this.most) return true;
    this.jobs.delete(job);
    this.compact();
    return false;
  }

  startOf(items: Items): number {
    return (this.copies.get(items.contents) as Copy).start + items.offset;
  }

  /** Makes the buffer fit. With `tidies`, also if it has room. Returns whether it grew. */
  fit(tidies = false): boolean {
    if (this.buffer && this.end <= this.size && !tidies) return false;
    this.compact();
    const size = newSizeFor(this.end, this.size, this.most);
    if (size === 0) return false;
    const grows = size > this.size;
    this.free();
    this.buffer = this.memory.storage('sources', 4 * size);
    this.size = size;
    for (const copy of this.copies.values()) copy.filled = 0;
    return grows;
  }

  /** Brings a copy up to date, at the cost of what has changed. */
  refresh(queue: GPUQueue, encoder: GPUCommandEncoder, contents: Contents, serial: number): void {
    const copy = this.copies.get(contents) as Copy;
    if (copy.serial === serial) return;
    copy.serial = serial;
    const wanted = Math.min(copy.wanted, contents.length);
    if (copy.version === contents.version && copy.filled >= wanted && !contents.isVolatile) return;
    const changes = (copy.filled > 0 && contents.changesSince(copy.version)) || [0, copy.filled];
    const buffer = this.buffer as GPUBuffer;
    const send = (first: number, end: number) => {
      if (end <= first) return;
      const to = 4 * (copy.start + first);
      if (contents.copyable) encoder.copyBufferToBuffer(contents.copyable, 4 * first, buffer, to, 4 * (end - first));
      else queue.writeBuffer(buffer, to, contents.words as Uint32Array<ArrayBuffer>, first, end - first);
    };
    for (let k = 0; k < changes.length; k += 2) send(changes[k], Math.min(changes[k + 1], copy.filled));
    send(copy.filled, wanted);
    copy.filled = Math.max(copy.filled, wanted);
    copy.version = contents.version;
  }

  free(): void {
    if (this.buffer) this.memory.free(this.buffer);
    this.buffer = null;
  }

  private place(job: Job): void {
    job.forEachSource(({ contents }, end) => {
      const known = this.copies.get(contents);
      if (known && end <= known.room) {
        known.wanted = Math.max(known.wanted, end);
        return;
      }
      // With room for the count to grow, but not for all of a buffer that is mostly unused.
      const room = Math.max(end, Math.min(Math.ceil(1.5 * end), contents.length + 64, this.most));
      if (known) this.epoch++;
      this.copies.delete(contents);
      this.copies.set(contents, { start: this.end, room, wanted: end, filled: 0, version: 0, serial: -1 });
      this.end += room;
    });
  }

  /** Drops the copies that no job reads, and closes the gaps. */
  private compact(): void {
    const read = new Set<Contents>();
    for (const job of this.jobs) job.forEachSource(({ contents }) => read.add(contents));
    this.end = 0;
    for (const [contents, copy] of this.copies) {
      if (!read.has(contents)) {
        this.copies.delete(contents);
        continue;
      }
      if (copy.start !== this.end) {
        copy.start = this.end;
        copy.filled = 0;
        this.epoch++;
      }
      this.end += copy.room;
    }
  }
}
