import { unlessLost } from '../gpu/failures.js';
import { createMemory } from '../gpu/memory.js';
import { COPY_DST, COPY_SRC, MAP_READ } from '../gpu/usage.js';
import { markWordsFor } from './load.js';

/** Keeps the marks of one job after its batch, and reads them back as ids. */
export function createDrawnMarks(device: GPUDevice) {
  const label = 'drawn instances';
  const memory = createMemory(device, label);
  const bytesFor = (count: number) => 4 * markWordsFor(count);
  let marks: GPUBuffer | undefined;

  return {
    /** For a job's `marksTo`. An outgrown buffer stays, since a batch may still be about to fill it. */
    bufferFor(count: number): GPUBuffer {
      if (!marks || marks.size < bytesFor(count))
        marks = memory.unbound('marks', 2 * bytesFor(count), COPY_SRC | COPY_DST);
      return marks;
    },

    async read(count: number): Promise<Uint32Array> {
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
    },

    destroy: memory.destroy,
  };
}
