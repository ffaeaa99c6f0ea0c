// Reads outputs as they are at the moment of the call, though only the GPU knows yet how long they are. The front of
// each, about as long as the last answer, goes straight to the CPU. A kernel sets aside whatever lies beyond, so that
// later frames cannot change it, and a second trip fetches that if there is any.
import setAsideSource from '../../shaders/gpu/set-aside.kernel.wgsl';
import { createBufferPool, type Loan } from './buffer-pool.js';
import { roundUp } from './device.js';
import { unlessLost, watchingErrors } from './failures.js';
import { createMemory } from './memory.js';
import { createRecorder, type Recorder, type RecorderHome } from './recorder.js';
import { ANY_SPAN, bindSpan, type Span } from './span.js';
import type { TuningTable } from './tuning.js';
import { COPY_DST, COPY_SRC, MAP_READ, STORAGE } from './usage.js';

/** Bytes to bring back. The offset and size are multiples of 4. */
export interface Range {
  buffer: GPUBuffer;
  offset?: number;
  size: number;
  /** If only the start of the range is in use: a `u32` on the GPU that counts the items there, and their size. */
  used?: { count: Span; itemBytes: number };
}

/** The first `words` words of one of the ranges; all of it by default. */
export type Take = (range: Range, words?: number) => Promise<Uint32Array<ArrayBuffer>>;

/** Copying this much costs less than a second trip. */
const LEAST_FRONT = 1 << 16;
/** The most ranges that one read sets aside: two for each view of a culler, and a few more. */
const MOST_SET_ASIDE = 80;

interface Tail {
  range: Range & Required<Pick<Range, 'used'>>;
  frontBytes: number;
  buffer: GPUBuffer | null;
}

export function createReadback(home: RecorderHome, tuning: TuningTable) {
  const { device, label } = home;
  // Apart from the pass's memory, since reads that are under way outlive destroy().
  const memory = createMemory(device, label);
  const borrow = createBufferPool(memory);
  /** For each place in a read's list of ranges, the bytes that the last answer had there. */
  const lastBytes: number[] = [];
  let setAside: Recorder<Tail, void> | undefined;
  let reading = 0;
  let destroyed = false;

  /** Says how large an output can be. Small ones are always copied whole, and need no kernel. */
  function expectOutput(bytes: number): void {
    if (bytes <= 4 * LEAST_FRONT || setAside) return;
    const kernel = {
      source: setAsideSource,
      options: { CONSECUTIVE: !tuning.cooperative },
      workgroup: tuning.workgroup,
    };
    const dryRun = {
      range: { ...ANY_SPAN, size: 4, used: { count: ANY_SPAN, itemBytes: 4 } },
      frontBytes: 0,
      buffer: null,
    };
    setAside = createRecorder<Tail, void>(
      { ...home, maxEncodes: MOST_SET_ASIDE },
      (commands, { range, frontBytes, buffer }) => {
        const words = (range.size - frontBytes) / 4;
        commands.run(kernel, Math.min(words, tuning.loopingThreads), {
          itemWords: range.used.itemBytes / 4,
          frontWords: frontBytes / 4,
          mostWords: words,
          count: bindSpan(device, 'count', range.used.count, 4, 1),
          output: bindSpan(
            device,
            'output',
            { buffer: range.buffer, offset: (range.offset ?? 0) + frontBytes },
            4,
            words,
          ),
          tail: buffer,
        });
      },
      [dryRun],
    );
  }

  /** Submits copies of some ranges, after what `record` records, and maps them. */
  async function fetch(
    ranges: Range[],
    loan: Loan,
    record: (encoder: GPUCommandEncoder) => void,
  ): Promise<Uint32Array[]> {
    // The ranges share a buffer as far as the device's limit allows.
    const sizes = [0];
    const places = ranges.map(({ size }) => {
      if (sizes[sizes.length - 1] + size > device.limits.maxBufferSize) sizes.push(0);
      const stage = sizes.length - 1;
      sizes[stage] += size;
      return { stage, offset: sizes[stage] - size };
    });
    const stages: GPUBuffer[] = [];
    const copied = watchingErrors(device, label, () => {
      stages.push(...sizes.map((size) => loan.take('readback', size, MAP_READ | COPY_DST)));
      const encoder = device.createCommandEncoder({ label });
      for (const [k, { buffer, offset = 0, size }] of ranges.entries()) {
        if (size > 0) encoder.copyBufferToBuffer(buffer, offset, stages[places[k].stage], places[k].offset, size);
      }
      record(encoder);
      device.queue.submit([encoder.finish({ label })]);
    });
    const mapped = unlessLost(device, Promise.all(stages.map((stage, k) => stage.mapAsync(MAP_READ, 0, sizes[k]))));
    // The error from the copy says more than the failed mapping that follows from it.
    for (const step of await Promise.allSettled([copied, mapped])) if (step.status === 'rejected') throw step.reason;
    const contents = stages.map((stage, k) => stage.getMappedRange(0, sizes[k]));
    return places.map(({ stage, offset }, k) => new Uint32Array(contents[stage], offset, ranges[k].size / 4));
  }

  function frontBytesOf({ size, used }: Range, place: number): number {
    if (!used || !setAside) return size;
    // An eighth to spare and in whole steps, so that an answer that creeps up needs neither a trip nor a new buffer.
    return Math.min(roundUp(1.125 * (lastBytes[place] ?? 0) + 1, LEAST_FRONT), size);
  }

  async function read<T>(
    ranges: Range[],
    afterCopy: (encoder: GPUCommandEncoder) => void,
    use: (take: Take) => Promise<T>,
  ) {
    const loan = borrow();
    const frontRanges = ranges.map((range, place) => ({ ...range, size: frontBytesOf(range, place) }));
    const tails = new Map<Range, GPUBuffer>();
    let sound = false;
    reading++;
    try {
      const fronts = await fetch(frontRanges, loan, (encoder) => {
        for (const [place, range] of ranges.entries()) {
          const frontBytes = frontRanges[place].size;
          if (frontBytes === range.size) continue;
          const buffer = loan.take('set aside', range.size - LEAST_FRONT, STORAGE | COPY_SRC);
          tails.set(range, buffer);
          setAside?.(encoder, { range: range as Tail['range'], frontBytes, buffer });
        }
        afterCopy(encoder);
      });
      sound = true;
      return await use(async (range, words = range.size / 4) => {
        const place = ranges.indexOf(range);
        const front = fronts[place];
        lastBytes[place] = 4 * words;
        if (words <= front.length) return front.slice(0, words) as Uint32Array<ArrayBuffer>;
        const [rest] = await fetch(
          [{ buffer: tails.get(range) as GPUBuffer, size: 4 * (words - front.length) }],
          loan,
          () => {},
        );
        const whole = new Uint32Array(words);
        whole.set(front);
        whole.set(rest, front.length);
        return whole;
      });
    } finally {
      loan.giveBack(sound);
      if (--reading === 0 && destroyed) memory.destroy();
    }
  }

  function destroy(): void {
    destroyed = true;
    if (reading === 0) memory.destroy();
  }

  return { expectOutput, read, destroy };
}
