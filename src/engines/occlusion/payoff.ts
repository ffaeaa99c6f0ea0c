// Judges whether occlusion pays for one camera: whether it hides more triangles than it draws a second time.
import type { Memory } from '../../gpu/memory.js';
import { COPY_DST, MAP_READ } from '../../gpu/usage.js';

/** It rests once it has not paid in this many frames in a row, and tries again after this many more. */
const [PATIENCE, REST] = [30, 200];
/** The counts of so many passes are read back together. */
const SAMPLES = 16;
const SAMPLE_BYTES = 8;

interface Stage {
  buffer: GPUBuffer;
  /** For each pass: its frame, and the triangles of the occluders that are drawn whole. */
  samples: { frame: number; triangles: number }[];
  isBusy: boolean;
}

export class Payoff {
  /** The kernels add to it the triangles of the culled occluders, and those that were hidden. */
  readonly triangles: GPUBuffer;
  private readonly stages: Stage[];
  private framesInVain = 0;
  private lastJudged = -1;
  private restLeft = 0;
  private lastAsked = -1;

  constructor(memory: Memory) {
    this.triangles = memory.storage('triangles', SAMPLE_BYTES);
    // One fills while the other is read.
    this.stages = [0, 1].map(() => ({
      buffer: memory.unbound('payoff', SAMPLES * SAMPLE_BYTES, MAP_READ | COPY_DST),
      samples: [],
      isBusy: false,
    }));
  }

  isOn(frame: number): boolean {
    if (this.restLeft > 0 && frame !== this.lastAsked) this.restLeft--;
    this.lastAsked = frame;
    return this.restLeft === 0;
  }

  /** After a pass's kernels. */
  sample(encoder: GPUCommandEncoder, frame: number, triangles: number): void {
    const stage = this.stages.find(({ isBusy, samples }) => !isBusy && samples.length < SAMPLES);
    if (stage)
      encoder.copyBufferToBuffer(this.triangles, 0, stage.buffer, SAMPLE_BYTES * stage.samples.length, SAMPLE_BYTES);
    stage?.samples.push({ frame, triangles });
    encoder.clearBuffer(this.triangles);
  }

  afterSubmit(): void {
    for (const stage of this.stages) {
      if (stage.isBusy || stage.samples.length < SAMPLES) continue;
      stage.isBusy = true;
      // It fails once the buffer is destroyed or the device lost, and then no verdict is needed.
      stage.buffer
        .mapAsync(MAP_READ)
        .then(() => this.judge(stage))
        .catch(() => {});
    }
  }

  private judge(stage: Stage): void {
    const counts = new Uint32Array(stage.buffer.getMappedRange());
    for (const [k, { frame, triangles }] of stage.samples.entries()) {
      if (counts[2 * k + 1] > counts[2 * k] + triangles) this.framesInVain = 0;
      else if (frame !== this.lastJudged) this.framesInVain++;
      this.lastJudged = frame;
    }
    this.restLeft = this.framesInVain >= PATIENCE ? REST : 0;
    stage.buffer.unmap();
    Object.assign(stage, { samples: [], isBusy: false });
  }
}
