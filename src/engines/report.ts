// Counts what one frame would have drawn, and what it did. It costs nothing until someone asks.
import { DrawIndexedArgs } from '../../shaders/lib/outputs.wgsl';
import { describe } from '../arguments/values.js';
import { unlessLost } from '../gpu/failures.js';
import { COPY_DST, MAP_READ } from '../gpu/usage.js';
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

/** A draw as it was made, whose number of instances may still be on the GPU. */
interface Made {
  object: object | null;
  vertices: number;
  instances: number;
  isCulled: boolean;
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
  private readonly stages: { buffer: GPUBuffer; draws: Made[] }[] = [];

  constructor(private readonly device: GPUDevice) {}

  /** The first reason for an object is kept. */
  noteLeft(object: object, reason: string): void {
    if (!this.left.has(object)) this.left.set(object, reason);
  }

  /** Call it once the jobs of these draws are on the encoder. */
  add(encoder: GPUCommandEncoder, draws: NotedDraw[]): void {
    const sources: [GPUBuffer, number, Made][] = [];
    for (const { count, instances, extra: note } of draws) {
      const whole = {
        object: note?.object ?? null,
        vertices: count,
        instances: Math.trunc(instances),
        isCulled: Boolean(note?.isCulled),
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
    const buffer = this.device.createBuffer({ label: 'report', size: 4 * sources.length, usage: MAP_READ | COPY_DST });
    for (const [k, [output, offset]] of sources.entries()) encoder.copyBufferToBuffer(output, offset, buffer, 4 * k, 4);
    this.stages.push({ buffer, draws: sources.map(([, , made]) => made) });
  }

  /** Also gives the instances of the culled draws alone. */
  async read(): Promise<{ report: Report<object>; culledInstances: number }> {
    const { before, after, stages, occluderDraws } = this;
    await unlessLost(this.device, Promise.all(stages.map(({ buffer }) => buffer.mapAsync(MAP_READ))));
    for (const { buffer, draws } of stages)
      for (const [k, instances] of new Uint32Array(buffer.getMappedRange()).entries()) draws[k].instances = instances;
    const gain = (measure: (draws: Made[]) => number) => ({ before: measure(before), after: measure(after) });
    const report = {
      objects: gain(
        (draws) => new Set(draws.flatMap(({ object, instances }) => (object && instances > 0 ? [object] : []))).size,
      ),
      instances: gain((draws) => sumOf(draws, ({ instances }) => instances)),
      triangles: gain((draws) => sumOf(draws, ({ vertices, instances }) => Math.floor(vertices / 3) * instances)),
      draws: gain((draws) => draws.length),
      occluderDraws,
      left: Array.from(this.left, ([object, reason]) => ({ object, reason })),
    };
    return { report, culledInstances: sumOf(after, ({ isCulled, instances }) => (isCulled ? instances : 0)) };
  }

  free(): void {
    for (const { buffer } of this.stages) buffer.destroy();
  }
}

export function emptyReport<T>(left: Bypass<T>[]): Report<T> {
  const none = () => ({ before: 0, after: 0 });
  return { objects: none(), instances: none(), triangles: none(), draws: none(), occluderDraws: 0, left };
}
