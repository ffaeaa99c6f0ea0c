// Counts what one frame would have drawn, and what it did. It costs nothing until someone asks.
import { DrawIndexedArgs } from '../../shaders/lib/outputs.wgsl';
import { describe } from '../arguments/values.js';
import { unlessLost } from '../gpu/failures.js';
import { COPY_DST, MAP_READ } from '../gpu/usage.js';
import type { Batch } from './batches/batch.js';
import { MARKS_PER_WORD, markWordsFor } from './jobs/job.js';
import type { JobTable } from './jobs/table.js';
import type { NotedDraw } from './types.js';

/** An object that is not culled. The reason names the cause, and then any remedy. */
export interface Bypass<T> {
  object: T;
  reason: string;
}

/** As the engine would draw, and with culling. */
export interface Gain {
  before: number;
  after: number;
}

/** One frame, with all its cameras and shadow maps added up. */
export interface Report<T> {
  /** Those with at least one instance drawn. */
  objects: Gain;
  /** An object without instances counts as one. */
  instances: Gain;
  triangles: Gain;
  /** Draw calls. A culled one counts even if the GPU finds no instance for it. */
  draws: Gain;
  /** The draw calls that occlusion added, to find the depth. 0 while it is off or rests. */
  occluderDraws: number;
  /** Each object that was drawn and not culled, whether it has instances or not. */
  left: Bypass<T>[];
}

/** A draw as it was made, or one object's share of it, whose number of instances may still be on the GPU. */
interface Made {
  object: object | null;
  vertices: number;
  instances: number;
  isCulled: boolean;
  calls: number;
}

const nextAnimationFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

export async function runFrame(renderFrame: () => unknown = nextAnimationFrame): Promise<void> {
  if (typeof renderFrame !== 'function')
    throw new TypeError(`renderFrame is ${describe(renderFrame)}; pass a function that renders a frame, or nothing.`);
  await renderFrame();
}

function sumOf(draws: Made[], measure: (draw: Made) => number): number {
  return draws.reduce((sum, draw) => sum + measure(draw), 0);
}

export class Tally {
  occluderDraws = 0;
  private readonly before: Made[] = [];
  private readonly after: Made[] = [];
  private readonly left = new Map<object, string>();
  private readonly stages: { buffer: GPUBuffer; draws: Made[]; countOf(words: Uint32Array, k: number): number }[] = [];

  constructor(private readonly device: GPUDevice) {}

  /** The first reason for an object is kept. */
  noteLeft(object: object, reason: string): void {
    if (!this.left.has(object)) this.left.set(object, reason);
  }

  /** Call it once the jobs of these draws are on the encoder. */
  add(encoder: GPUCommandEncoder, draws: NotedDraw[]): void {
    const sources: [GPUBuffer, number, Made][] = [];
    for (const { count, instances, extra: note } of draws) {
      if (note?.batch) {
        this.addBatch(encoder, note.batch);
        continue;
      }
      const whole = {
        object: note?.object ?? null,
        vertices: count,
        instances: Math.trunc(instances),
        isCulled: Boolean(note?.isCulled),
        calls: 1,
      };
      this.before.push(whole);
      if (!note?.parts) this.after.push(whole);
      for (const { job, call } of note?.parts ?? []) {
        const made = { ...whole, vertices: job.calls[call].count, instances: 0 };
        this.after.push(made);
        sources.push([
          (job.table as JobTable).output,
          4 * (job.outputOfCall(call) + DrawIndexedArgs.at.instanceCount),
          made,
        ]);
      }
    }
    if (sources.length === 0) return;
    const buffer = this.stageFor(sources.length);
    for (const [k, [output, offset]] of sources.entries()) encoder.copyBufferToBuffer(output, offset, buffer, 4 * k, 4);
    this.stages.push({ buffer, draws: sources.map(([, , made]) => made), countOf: (words, k) => words[k] });
  }

  /** Also gives the instances of the culled draws alone. */
  async read(): Promise<{ report: Report<object>; culledInstances: number }> {
    const { before, after, stages, occluderDraws } = this;
    await unlessLost(this.device, Promise.all(stages.map(({ buffer }) => buffer.mapAsync(MAP_READ))));
    for (const { buffer, draws, countOf } of stages) {
      const words = new Uint32Array(buffer.getMappedRange());
      for (const [k, draw] of draws.entries()) draw.instances = countOf(words, k);
    }
    const gain = (measure: (draws: Made[]) => number) => ({ before: measure(before), after: measure(after) });
    const report = {
      objects: gain(
        (draws) => new Set(draws.flatMap(({ object, instances }) => (object && instances > 0 ? [object] : []))).size,
      ),
      instances: gain((draws) => sumOf(draws, ({ instances }) => instances)),
      triangles: gain((draws) => sumOf(draws, ({ vertices, instances }) => Math.floor(vertices / 3) * instances)),
      draws: gain((draws) => sumOf(draws, ({ calls }) => calls)),
      occluderDraws,
      left: Array.from(this.left, ([object, reason]) => ({ object, reason })),
    };
    return { report, culledInstances: sumOf(after, ({ isCulled, instances }) => (isCulled ? instances : 0)) };
  }

  free(): void {
    for (const { buffer } of this.stages) buffer.destroy();
  }

  private stageFor(words: number): GPUBuffer {
    return this.device.createBuffer({ label: 'report', size: 4 * words, usage: MAP_READ | COPY_DST });
  }

  private addBatch(encoder: GPUCommandEncoder, { runs, objects, list, firstEntry }: Batch): void {
    const draws: Made[] = [];
    for (const { entryCount, count, wholeCount } of runs) {
      for (let k = 0; k < entryCount; k++) {
        const whole = { object: objects[draws.length], vertices: wholeCount, instances: 1, isCulled: true, calls: 1 };
        const made = { ...whole, vertices: count, calls: Number(k === 0) };
        if (wholeCount > 0) this.before.push(whole);
        this.after.push(made);
        draws.push(made);
      }
    }
    const buffer = this.stageFor(markWordsFor(draws.length));
    encoder.copyBufferToBuffer(list.scan.sums, (4 * firstEntry) / MARKS_PER_WORD, buffer, 0, buffer.size);
    this.stages.push({ buffer, draws, countOf: (marks, k) => (marks[k >> 5] >>> (k & 31)) & 1 });
  }
}

export function emptyReport<T>(left: Bypass<T>[]): Report<T> {
  const none = () => ({ before: 0, after: 0 });
  return { objects: none(), instances: none(), triangles: none(), draws: none(), occluderDraws: 0, left };
}
