import type { Span } from 'webgpu-broadphase';
import { submit, upload } from '../verify/device.js';
import { buffersLeftBy, createTimer, profile } from '../verify/instrument.js';

/** One line of the results. */
export interface Row {
  name: string;
  /** Median milliseconds of each contender. Ours is from `encode` to the answer read back. */
  ms: { ours: number } & Record<string, number>;
  /** GPU milliseconds of the whole pass, and of each kernel when timed apart. */
  gpuMs?: number;
  kernels?: Record<string, number>;
  /** Figures that do not depend on the adapter's speed. */
  facts?: Record<string, number>;
  /** For each kernel, the most turns that one thread took in loops over global memory. */
  loops?: Record<string, number>;
  /** For each way of culling: the objects drawn, those that own a pixel, and the whole frame's times. */
  frames?: { culling: string; drawn: number; owners: number; frameMs: number; scriptMs: number; encodeMs: number }[];
  /** For each way of drawing an engine's frame: what it asks of WebGPU, and its times. */
  engineFrames?: ({ culling: string } & Record<EngineFigure, number>)[];
}

export type EngineFigure = 'submits' | 'dispatches' | 'draws' | 'instances' | 'frameMs' | 'scriptMs' | 'bareScriptMs';

export interface Benchmark {
  name: string;
  /** Throws if any answer is wrong. */
  run(bench: Bench): Promise<Omit<Row, 'name'>>;
}

/** A device, and uploads that are freed when the benchmark ends. */
export interface Bench {
  device: GPUDevice;
  upload(data: ArrayBufferView): Span;
  keep<T extends { destroy(): void }>(owned: T): T;
}

export async function runBenchmark(device: GPUDevice, { name, run }: Benchmark): Promise<Row> {
  const owned: { destroy(): void }[] = [];
  const keep: Bench['keep'] = (thing) => {
    owned.push(thing);
    return thing;
  };
  try {
    return {
      name,
      ...(await run({ device, keep, upload: (data) => ({ buffer: keep(upload(device, data).buffer) }) })),
    };
  } finally {
    for (const thing of owned) thing.destroy();
  }
}

export const COUNTS = { '1k': 1e3, '10k': 1e4, '100k': 1e5, '1M': 1e6 };

const MAX_ROUNDS = 21;
const BUDGET_MS = 2500;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * Runs the contenders in turns, so that they share the machine's moods, and returns their median times and
 * last answers. A contender sits out once it has used its budget. Its first run is a warm-up, unless it is its only one.
 */
export async function inTurns<C extends Record<string, () => unknown>>(contenders: C) {
  const times = Object.fromEntries(Object.keys(contenders).map((name): [string, number[]] => [name, []]));
  const answers: Record<string, unknown> = {};
  for (let round = 0; round < MAX_ROUNDS; round++) {
    for (const [name, run] of Object.entries(contenders)) {
      if (times[name].reduce((sum, ms) => sum + ms, 0) > BUDGET_MS) continue;
      const start = performance.now();
      answers[name] = await run();
      times[name].push(performance.now() - start);
    }
  }
  return {
    ms: Object.fromEntries(
      Object.entries(times).map(([name, all]) => [name, median(all.length > 1 ? all.slice(1) : all)]),
    ) as Record<keyof C, number>,
    answers: answers as { [Name in keyof C]: Awaited<ReturnType<C[Name]>> },
  };
}

export interface AnyPass<I, R> {
  encode(encoder: GPUCommandEncoder, inputs: I): void;
  read(): Promise<R>;
  destroy(): void;
}

/** Creates a pass, and returns a frame of it to time, and the figures that explain that time. */
export async function prepare<I, R>({ device, keep }: Bench, create: () => Promise<AnyPass<I, R>>, inputs: NoInfer<I>) {
  const frameOf = (pass: AnyPass<I, R>, times = 1) => {
    for (let time = 0; time < times; time++) submit(device, (encoder) => pass.encode(encoder, inputs));
    return pass.read();
  };
  const { result: pass, bytes } = await buffersLeftBy(device, async () => {
    const made = keep(await create());
    await frameOf(made);
    return made;
  });

  async function explain() {
    const timer = keep(createTimer(device, 1));
    const whole: number[] = [];
    for (let round = 0; round < 3; round++) {
      submit(device, (encoder) => pass.encode(encoder, { ...inputs, timestampWrites: timer.writes(0) }));
      whole.push(...(await timer.read()));
    }
    const dispatches = await profile(device, (encoder) => pass.encode(encoder, inputs));
    const kernels: Record<string, number> = {};
    for (const { kernel, ms } of dispatches) if (ms !== undefined) kernels[kernel] = (kernels[kernel] ?? 0) + ms;
    return { gpuMs: median(whole), kernels, facts: { dispatches: dispatches.length, bytes } };
  }

  return { frame: () => frameOf(pass), frames: (times: number) => frameOf(pass, times), explain };
}

export function expectSame(what: string, found: ArrayLike<number>, expected: ArrayLike<number>): void {
  if (found.length === expected.length && Array.prototype.every.call(found, (value, k) => value === expected[k]))
    return;
  throw new Error(`${what} gave a different answer: ${found.length} entries, against ${expected.length}.`);
}
