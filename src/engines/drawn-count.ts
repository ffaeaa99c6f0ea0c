// Reads back how many instances the culled draws of a frame had. It costs nothing until someone asks.
import { DrawIndexedArgs } from '../../shaders/lib/outputs.wgsl';
import { describe } from '../arguments/values.js';
import { unlessLost } from '../gpu/failures.js';
import { COPY_DST, MAP_READ } from '../gpu/usage.js';
import type { Load } from './load.js';

export interface CountsDrawn {
  /**
   * How many instances the culled draws of one frame have, in all cameras and shadow maps together. By default it waits for the
   * next animation frame. An app that does not render in each passes a function that renders one.
   */
  countDrawn(renderFrame?: () => unknown): Promise<number>;
}

const nextAnimationFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

async function runFrame(renderFrame: () => unknown = nextAnimationFrame): Promise<void> {
  if (typeof renderFrame !== 'function')
    throw new TypeError(`renderFrame is ${describe(renderFrame)}; pass a function that renders a frame, or nothing.`);
  await renderFrame();
}

/** Stands in for `countDrawn` while nothing is culled. */
export const countNone: CountsDrawn['countDrawn'] = (renderFrame) => runFrame(renderFrame).then(() => 0);

export function createDrawnCounter(device: GPUDevice) {
  /** For each count that is under way, a buffer for each load so far, with a word for each of its calls. */
  const counts = new Set<GPUBuffer[]>();

  /** Call it once the load's culling is on the encoder. */
  function noteLoad(encoder: GPUCommandEncoder, { shelf, jobs }: Load): void {
    for (const stages of counts) {
      const calls = [...jobs.values()].flatMap((job) => job.calls);
      const stage = device.createBuffer({ label: 'drawn count', size: 4 * calls.length, usage: MAP_READ | COPY_DST });
      stages.push(stage);
      for (const [k, { output }] of calls.entries())
        encoder.copyBufferToBuffer(shelf.output, 4 * (output + DrawIndexedArgs.at.instanceCount), stage, 4 * k, 4);
    }
  }

  async function countDrawn(renderFrame?: () => unknown): Promise<number> {
    const stages: GPUBuffer[] = [];
    counts.add(stages);
    try {
      await runFrame(renderFrame).finally(() => counts.delete(stages));
      await unlessLost(device, Promise.all(stages.map((stage) => stage.mapAsync(MAP_READ))));
      return stages.flatMap((stage) => [...new Uint32Array(stage.getMappedRange())]).reduce((a, b) => a + b, 0);
    } finally {
      for (const stage of stages) stage.destroy();
    }
  }

  return { noteLoad, countDrawn };
}
