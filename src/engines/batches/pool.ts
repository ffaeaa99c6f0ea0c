// Small geometries side by side in a few large buffers, so that their draw calls need no other call between them.
import type { PassBuilder } from '../../gpu/pass.js';
import { COPY_DST, COPY_SRC, INDEX, VERTEX } from '../../gpu/usage.js';
import type { BufferBinding, IndexBinding } from '../recording/pass.js';

/** In items. A new page adds a quarter to its arena, within these bounds. */
const [SMALLEST_PAGE, LARGEST_PAGE] = [1 << 12, 1 << 18];
/** The draw call of a larger geometry costs little beside its vertices, so it stays in the engine's buffers. */
export const MOST_POOLED_ITEMS = 1 << 15;

export class Page {
  /** By column. Each is made when it is first filled. */
  readonly bindings: (BufferBinding | undefined)[] = [];
  /** The first and the end item of each free range, in order. */
  private readonly gaps: number[];
  private readonly indexBindings: Partial<Record<GPUIndexFormat, IndexBinding>> = {};

  constructor(
    readonly arena: Arena,
    readonly capacity: number,
  ) {
    this.gaps = [0, capacity];
  }

  get isEmpty(): boolean {
    return this.gaps[1] - this.gaps[0] === this.capacity;
  }

  asIndex(format: GPUIndexFormat): IndexBinding {
    this.indexBindings[format] ??= { ...(this.bindings[0] as BufferBinding), format };
    return this.indexBindings[format];
  }

  take(count: number): number | undefined {
    const { gaps } = this;
    for (let k = 0; k < gaps.length; k += 2) {
      const first = gaps[k];
      if (gaps[k + 1] - first < count) continue;
      gaps[k] += count;
      if (gaps[k] === gaps[k + 1]) gaps.splice(k, 2);
      return first;
    }
    return undefined;
  }

  giveBack(first: number, end: number): void {
    const { gaps } = this;
    let k = 0;
    while (k < gaps.length && gaps[k] < first) k += 2;
    gaps.splice(k, 0, first, end);
    if (gaps[k + 2] === end) gaps.splice(k + 1, 2);
    if (gaps[k - 1] === first) gaps.splice(k - 1, 2);
  }
}

/** Pages whose items have one layout. */
export interface Arena {
  /** The bytes of an item in each column. */
  strides: readonly number[];
  usage: number;
  pages: Page[];
}

/** Where one geometry's vertices, or the words of its index, are. */
export interface Place {
  page: Page;
  first: number;
  count: number;
}

export const createArena = (strides: readonly number[]): Arena => ({ strides, usage: VERTEX, pages: [] });

export class Pool {
  readonly indices: Arena = { strides: [4], usage: INDEX, pages: [] };
  private givenBack: Place[] = [];
  private encoder: GPUCommandEncoder | undefined;

  constructor(private readonly pass: PassBuilder) {}

  /** `count` is from 1 to `MOST_POOLED_ITEMS`. */
  take(arena: Arena, count: number): Place {
    for (const page of arena.pages) {
      const first = page.take(count);
      if (first !== undefined) return { page, first, count };
    }
    const held = arena.pages.reduce((sum, { capacity }) => sum + capacity, 0);
    const fitting = Math.floor(this.pass.device.limits.maxBufferSize / Math.max(...arena.strides));
    const page = new Page(arena, Math.max(Math.min(held >> 2, LARGEST_PAGE, fitting), SMALLEST_PAGE, count));
    // The newest is the likeliest to have room.
    arena.pages.unshift(page);
    return { page, first: page.take(count) as number, count };
  }

  /** Draws that await their submit may still read it, so it is free only once the frame has ended. */
  giveBack(place: Place): void {
    this.givenBack.push(place);
  }

  /** `data` has whole words. */
  write(place: Place, column: number, data: ArrayBufferView<ArrayBuffer>): void {
    const { buffer, offset } = this.rangeOf(place, column);
    this.pass.device.queue.writeBuffer(buffer, offset, data);
  }

  /** The two kinds of copy land with the next `submitCopies`. */
  copyIn(place: Place, column: number, source: GPUBuffer): void {
    const { buffer, offset, size } = this.rangeOf(place, column);
    this.copy(source, 0, buffer, offset, Math.min(size, source.size));
  }

  /** Gives a new buffer of just that size. */
  copyOut(place: Place, column: number, label: string): GPUBuffer {
    const { buffer, offset, size } = this.rangeOf(place, column);
    const own = this.pass.device.createBuffer({ label, size, usage: buffer.usage });
    this.copy(buffer, offset, own, 0, size);
    return own;
  }

  submitCopies(): void {
    const { encoder } = this;
    this.encoder = undefined;
    if (encoder) this.pass.device.queue.submit([encoder.finish()]);
  }

  endFrame(): void {
    for (const { page, first, count } of this.givenBack) {
      page.giveBack(first, first + count);
      if (!page.isEmpty) continue;
      page.arena.pages.splice(page.arena.pages.indexOf(page), 1);
      for (const binding of page.bindings) if (binding) this.pass.memory.free(binding.buffer as GPUBuffer);
    }
    this.givenBack = [];
  }

  private rangeOf({ page, first, count }: Place, column: number) {
    const { strides, usage } = page.arena;
    const stride = strides[column];
    page.bindings[column] ??= {
      buffer: this.pass.memory.unbound('pool', page.capacity * stride, usage | COPY_SRC | COPY_DST),
      offset: 0,
      size: undefined,
    };
    return { buffer: page.bindings[column].buffer as GPUBuffer, offset: first * stride, size: count * stride };
  }

  /** It goes past the device's own method, whose encoders would note the destination as one that the GPU keeps changing. */
  private copy(source: GPUBuffer, from: number, destination: GPUBuffer, to: number, size: number): void {
    this.encoder ??= GPUDevice.prototype.createCommandEncoder.call(this.pass.device, { label: 'pool' });
    this.encoder.copyBufferToBuffer(source, from, destination, to, size);
  }
}
