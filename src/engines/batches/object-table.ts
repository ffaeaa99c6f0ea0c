import { OBJECT_WORDS } from '../../../shaders/engines/batches.wgsl';
import type { Memory } from '../../gpu/memory.js';
import { ShadowedBuffer } from '../shadowed-buffer.js';

export const MATRIX_WORDS = 16;

/** The matrices of the batched objects. They stay from frame to frame, and only those that change are uploaded. */
export class ObjectTable {
  readonly rows: ShadowedBuffer;
  /** No row from here on is taken. */
  length = 0;
  private freeRows: number[] = [];

  constructor(
    memory: Memory,
    private readonly mostWords: number,
  ) {
    this.rows = new ShadowedBuffer(memory, 'objects', mostWords);
  }

  /** Undefined if the table is as large as it can be. */
  take(): number | undefined {
    if (this.freeRows.length > 0) return this.freeRows.pop();
    if ((this.length + 1) * OBJECT_WORDS > this.mostWords) return undefined;
    this.rows.resize(++this.length * OBJECT_WORDS);
    return this.length - 1;
  }

  /** No submit may be under way. The lowest rows are taken first, so that the table can shrink. */
  giveBack(rows: number[]): void {
    const free = this.freeRows.concat(rows).sort((a, b) => a - b);
    for (; free.at(-1) === this.length - 1; this.length--) free.pop();
    this.freeRows = free.reverse();
    this.rows.resize(this.length * OBJECT_WORDS);
  }

  holds(row: number, matrix: ArrayLike<number>): boolean {
    return this.rows.holdsFloats(row * OBJECT_WORDS, matrix);
  }

  set(row: number, matrix: ArrayLike<number>, normalMatrix: ArrayLike<number>): void {
    this.rows.setFloats(row * OBJECT_WORDS, matrix);
    this.rows.setFloats(row * OBJECT_WORDS + MATRIX_WORDS, normalMatrix);
  }
}
