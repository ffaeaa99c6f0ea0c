import { unlessLost } from '../gpu/failures.js';
import { createMemory } from '../gpu/memory.js';
import { COPY_DST, COPY_SRC, MAP_READ } from '../gpu/usage.js';
import { markWordsFor } from './jobs/job.js';
import type { Watch } from './types.js';

export type DrawnIds = ReturnType<typeof createDrawnIds>;

const label = 'drawn instances';
const bytesFor = (count: number) => 4 * markWordsFor(count);

/** Keeps which of one mesh's instances a render pass drew, and reads that back as ids. */
export function createDrawnIds(device: GPUDevice) {
  const memory = createMemory(device, label);
  let marks: GPUBuffer | undefined;
  let isFreed = false;
  /** The instances that are marked, or else the first `count`. */
  let latest: { count: number; isMarked: boolean; reason: string | null } | undefined;

  async function readMarks(count: number): Promise<Uint32Array> {
    const stage = device.createBuffer({ label, size: bytesFor(count), usage: MAP_READ | COPY_DST });
    try {
      const encoder = device.createCommandEncoder({ label });
      encoder.copyBufferToBuffer(marks as GPUBuffer, 0, stage, 0, stage.size);
      device.queue.submit([encoder.finish({ label })]);
      await unlessLost(device, stage.mapAsync(MAP_READ));
      const words = new Uint32Array(stage.getMappedRange());
      const ids: number[] = [];
      for (let id = 0; id < count; id++) if ((words[id >> 5] >>> (id & 31)) & 1) ids.push(id);
      return Uint32Array.from(ids);
    } finally {
      stage.destroy();
    }
  }

  return {
    /** For a pass that has drawn none so far. The function takes the outcome of each of its draws. */
    begin(): Watch {
      const own = { count: 0, isMarked: false, reason: null as string | null };
      latest = own;
      return (outcome, reason) => {
        // With several materials, one that is drawn whole speaks for the pass.
        own.reason ??= reason;
        if (typeof outcome === 'number') {
          if (outcome > 0) Object.assign(own, { count: outcome, isMarked: false });
        } else if (own.count === 0 && !isFreed) {
          const { count } = outcome.work;
          if (marks && marks.size < bytesFor(count)) memory.free(marks);
          if (!marks || marks.size < bytesFor(count))
            marks = memory.unbound('marks', 2 * bytesFor(count), COPY_SRC | COPY_DST);
          outcome.marksTo.push(marks);
          Object.assign(own, { count, isMarked: true });
        }
      };
    },

    reason: () => latest?.reason ?? null,

    async read() {
      if (!latest)
        throw new Error('The mesh has not been drawn for the main camera yet; render a frame before read().');
      const { count, isMarked, reason } = latest;
      const visible = isMarked ? await readMarks(count) : Uint32Array.from({ length: count }, (_, id) => id);
      return { visible, bypassed: reason };
    },

    free(): void {
      isFreed = true;
      memory.destroy();
    },
  };
}
