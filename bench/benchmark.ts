// What a benchmark is given, and the line of results that it returns.

import type { Span } from 'webgpu-broadphase';
import { upload } from '../verify/device.js';
import { createOwner, type Keep } from '../verify/owner.js';

export interface Benchmark {
  name: string;
  /** Throws if any answer is wrong. */
  run(bench: Bench): Promise<Omit<Row, 'name'>>;
}

/** A device, and uploads and other things that are freed when the benchmark ends. */
export interface Bench {
  device: GPUDevice;
  upload(data: ArrayBufferView): Span;
  keep: Keep;
}

export interface Row {
  name: string;
  /** Median milliseconds of each contender, unless work is only counted. Ours is from `encode` to the answer read back. */
  ms?: Times;
  /** GPU milliseconds of the whole pass, and of each kernel when timed apart. */
  gpuMs?: number;
  kernels?: Record<string, number>;
  /** Figures that do not depend on the adapter's speed. */
  facts?: Record<string, number>;
  /** For each kernel, the most turns that one thread took in loops over global memory. */
  loops?: Record<string, number>;
  frames?: CityFrame[];
  engineFrames?: EngineFrame[];
}

export type Times = { ours: number } & Record<string, number>;

/** One way of culling the city: the objects drawn, those that own a pixel, and the whole frame's times. */
export interface CityFrame {
  culling: string;
  drawn: number;
  owners: number;
  frameMs: number;
  scriptMs: number;
  encodeMs: number;
}

/** One way of drawing an engine's frame: what it asks of WebGPU, and its times. */
export type EngineFrame = { culling: string } & Record<EngineFigure, number>;
export type EngineFigure =
  | 'submits'
  | 'dispatches'
  | 'draws'
  | 'instances'
  | 'vertices'
  | 'changedPixels'
  | 'firstScriptMs'
  | 'frameMs'
  | 'scriptMs'
  | 'bareScriptMs';

export const COUNTS = { '1k': 1e3, '10k': 1e4, '100k': 1e5, '1M': 1e6 };

export async function runBenchmark(device: GPUDevice, { name, run }: Benchmark): Promise<Row> {
  const { keep, destroy } = createOwner();
  try {
    return {
      name,
      ...(await run({ device, keep, upload: (data) => ({ buffer: keep(upload(device, data).buffer) }) })),
    };
  } finally {
    destroy();
  }
}
