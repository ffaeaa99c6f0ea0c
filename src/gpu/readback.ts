import { COPY_DST, MAP_READ, roundUp, unlessLost, watchingErrors } from './device.js';
import type { Memory } from './memory.js';

/** Bytes to bring back. The offset and size are multiples of 4. */
export interface Range {
  buffer: GPUBuffer;
  offset?: number;
  size: number;
}

/** The first `words` words of one of the ranges; all of it by default. */
export type Take = (range: Range, words?: number) => Promise<Uint32Array<ArrayBuffer>>;

// Up to this size, the front of the buffer comes back with the status. That saves a round trip, which
// some runtimes only poll for every 100 ms.
const FRONT_BYTES = 1 << 20;

/**
 * Reads ranges as they are at the moment of the call: the copy is submitted at once, so later frames
 * cannot change it. How much of each range holds results is usually known only from the first, so the
 * parts are mapped on demand.
 */
export function createReadback(device: GPUDevice, memory: Memory, label: string) {
  let spare: GPUBuffer[] = [];
  // Grows to what earlier reads have used.
  let frontBytes = FRONT_BYTES / 8;

  return async function readBack<T>(
    ranges: Range[],
    afterCopy: (encoder: GPUCommandEncoder) => void,
    use: (take: Take) => Promise<T>,
  ): Promise<T> {
    // The ranges share a buffer as far as the device's limit allows.
    const sizes = [0];
    const places = ranges.map(({ size }) => {
      if (sizes[sizes.length - 1] + size > device.limits.maxBufferSize) sizes.push(0);
      const stage = sizes.length - 1;
      const offset = sizes[stage];
      sizes[stage] += roundUp(size, 8);
      return { stage, offset };
    });
    const stages: GPUBuffer[] = [];
    let reusable = false;
    try {
      const copied = watchingErrors(device, label, () => {
        for (const size of sizes) {
          const fitting = spare.findIndex((buffer) => buffer.size >= size);
          stages.push(
            fitting >= 0 ? spare.splice(fitting, 1)[0] : memory.unbound('readback', size, MAP_READ | COPY_DST),
          );
        }
        const encoder = device.createCommandEncoder({ label });
        for (const [k, { buffer, offset = 0, size }] of ranges.entries()) {
          if (size > 0) encoder.copyBufferToBuffer(buffer, offset, stages[places[k].stage], places[k].offset, size);
        }
        afterCopy(encoder);
        device.queue.submit([encoder.finish({ label })]);
      });
      const map = async (stage: GPUBuffer, offset: number, size: number) => {
        // The error from the copy says more than the failed mapping that follows from it.
        const [copy, mapping] = await Promise.allSettled([
          copied,
          unlessLost(device, stage?.mapAsync(MAP_READ, offset, size)),
        ]);
        for (const step of [copy, mapping]) if (step.status === 'rejected') throw step.reason;
        const words = new Uint32Array(stage.getMappedRange(offset, size).slice(0));
        stage.unmap();
        return words;
      };
      const front = await map(stages[0], 0, Math.min(frontBytes, sizes[0]));
      const result = await use(async (range, words = range.size / 4) => {
        const { stage, offset } = places[ranges.indexOf(range)];
        const end = offset + 4 * words;
        if (stage === 0 && end < FRONT_BYTES) frontBytes = Math.max(frontBytes, roundUp(1.1 * end, 8));
        const inFront = words === 0 || (stage === 0 && end <= front.byteLength);
        return inFront ? front.slice(offset / 4, end / 4) : map(stages[stage], offset, 4 * words);
      });
      reusable = true;
      return result;
    } finally {
      // One read's buffers are kept for the next, the larger of two that competed.
      const keep = reusable && (spare.length === 0 || stages[0].size > spare[0].size);
      (keep ? spare : stages).forEach(memory.free);
      if (keep) spare = stages;
    }
  };
}
