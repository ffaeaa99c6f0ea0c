import type { Memory } from '../../gpu/memory.js';

/** Changes that lie closer together than this many words go up in one write. */
const LEAST_GAP = 64;
const SMALLEST = 64;

/** A storage buffer with a copy on the CPU, so that only the words that change are uploaded. */
export class ShadowedBuffer {
  buffer: GPUBuffer;
  private words = new Uint32Array(SMALLEST);
  private floats = new Float32Array(this.words.buffer);
  /** The first and the end word of each run that is still to be uploaded. */
  private changes: number[] = [];

  constructor(
    private readonly memory: Memory,
    private readonly name: string,
  ) {
    this.buffer = memory.storage(name, 4 * SMALLEST);
  }

  /** Makes room for so many words, and gives back what is far too much. It keeps what fits. */
  resize(length: number): void {
    if (length <= this.words.length && this.words.length <= 4 * length + SMALLEST) return;
    const kept = this.words.subarray(0, length);
    this.words = new Uint32Array(Math.ceil(1.5 * length) + SMALLEST);
    this.words.set(kept);
    this.floats = new Float32Array(this.words.buffer);
    this.memory.free(this.buffer);
    this.buffer = this.memory.storage(this.name, this.words.byteLength);
    this.changes = [0, length];
  }

  set(at: number, value: number): void {
    if (this.words[at] === value) return;
    this.words[at] = value;
    this.noteChange(at);
  }

  setFloat(at: number, value: number): void {
    if (this.floats[at] === Math.fround(value)) return;
    this.floats[at] = value;
    this.noteChange(at);
  }

  upload(queue: GPUQueue): void {
    const { changes, words } = this;
    if (changes.length === 0) return;
    for (let k = 0; k < changes.length; k += 2) {
      const end = Math.min(changes[k + 1], words.length);
      if (end > changes[k]) queue.writeBuffer(this.buffer, 4 * changes[k], words, changes[k], end - changes[k]);
    }
    this.changes = [];
  }

  private noteChange(at: number): void {
    const { changes } = this;
    const last = changes.length - 2;
    if (last >= 0 && at >= changes[last] - LEAST_GAP && at < changes[last + 1] + LEAST_GAP) {
      changes[last] = Math.min(changes[last], at);
      changes[last + 1] = Math.max(changes[last + 1], at + 1);
    } else changes.push(at, at + 1);
  }
}
