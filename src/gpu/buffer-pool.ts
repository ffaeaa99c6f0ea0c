import type { Memory } from './memory.js';
import { MAP_READ } from './usage.js';

/** Enough for the reads of a few frames in flight. */
const MOST_SPARE_SETS = 3;

/** Lends buffers to one read at a time, and keeps those of the last few reads for the next. */
export function createBufferPool(memory: Memory) {
  const spareSets: GPUBuffer[][] = [];

  return function borrow() {
    const spare = spareSets.pop() ?? [];
    const taken: GPUBuffer[] = [];
    return {
      take(name: string, size: number, usage: number): GPUBuffer {
        const fitting = spare.findIndex((buffer) => buffer.usage === usage && buffer.size >= size);
        const buffer = fitting >= 0 ? spare.splice(fitting, 1)[0] : memory.unbound(name, size, usage);
        taken.push(buffer);
        return buffer;
      },
      giveBack(reusable: boolean): void {
        for (const buffer of taken) if (buffer.usage & MAP_READ) buffer.unmap();
        const outgrown = (buffer: GPUBuffer) =>
          taken.some(({ usage, size }) => usage === buffer.usage && size > buffer.size);
        const kept =
          reusable && spareSets.length < MOST_SPARE_SETS ? [...taken, ...spare.filter((each) => !outgrown(each))] : [];
        for (const buffer of [...taken, ...spare]) if (!kept.includes(buffer)) memory.free(buffer);
        if (kept.length > 0) spareSets.push(kept);
      },
    };
  };
}

export type Loan = ReturnType<ReturnType<typeof createBufferPool>>;
