// Holds back an engine's commands until it submits them. Only then is all settled that its draws will read, and
// culling can be put before a render pass whose draws are known.
import { wrap } from '../wrap.js';
import { type PassStep, type RecordedDraw, RecordedPass } from './pass.js';
import { Player } from './player.js';
import { type Command, runCommand, snapshot, standIn } from './snapshot.js';

/** What becomes of the render passes of one submit. */
export interface Rewriter<Extra> {
  /** Comes before the first command is made. */
  prepare(passes: RecordedPass<Extra>[]): void;
  beforePass(encoder: GPUCommandEncoder, pass: RecordedPass<Extra>): void;
  play(player: Player, draw: RecordedDraw, extra: Extra): void;
  afterSubmit(): void;
}

class RecordedComputePass {
  label = '';
  readonly commands: Command[] = [];
  constructor(readonly descriptor: GPUComputePassDescriptor | undefined) {}
  note(command: Command): void {
    this.commands.push(command);
  }
}

class RecordedEncoder<Extra> {
  label: string;
  readonly steps: (Command | RecordedPass<Extra> | RecordedComputePass)[] = [];

  constructor(
    readonly descriptor: GPUCommandEncoderDescriptor | undefined,
    private readonly onDraw: ConstructorParameters<typeof RecordedPass<Extra>>[1],
    private readonly onFinish: (encoder: RecordedEncoder<Extra>, label?: string) => GPUCommandBuffer,
  ) {
    this.label = descriptor?.label ?? '';
  }

  note(command: Command): void {
    this.steps.push(command);
  }
  beginRenderPass(descriptor: GPURenderPassDescriptor) {
    return this.steps[this.steps.push(new RecordedPass(snapshot(descriptor), this.onDraw)) - 1];
  }
  beginComputePass(descriptor?: GPUComputePassDescriptor) {
    return this.steps[this.steps.push(new RecordedComputePass(snapshot(descriptor))) - 1];
  }
  finish(descriptor?: GPUCommandBufferDescriptor): GPUCommandBuffer {
    return this.onFinish(this, descriptor?.label);
  }
}

/** Stands in for a command buffer until it is submitted. */
class RecordedBuffer<Extra> {
  label: string;
  constructor(
    readonly recorder: object,
    readonly encoder: RecordedEncoder<Extra>,
    label: string,
  ) {
    this.label = label;
  }
}

let standsIn = false;

export type Recorder<Extra> = ReturnType<typeof createRecorder<Extra>>;

/** `onEncoder` sees every encoder that the device gives out. */
export function createRecorder<Extra>(
  device: GPUDevice,
  rewriter: Rewriter<Extra>,
  onEncoder: (encoder: GPUCommandEncoder) => void,
) {
  if (!standsIn) {
    standIn(RecordedEncoder, GPUCommandEncoder);
    standIn(RecordedPass, GPURenderPassEncoder);
    standIn(RecordedComputePass, GPUComputePassEncoder);
    Object.setPrototypeOf(RecordedBuffer.prototype, GPUCommandBuffer.prototype);
    standsIn = true;
  }
  const { queue } = device;
  let unsubmittedCount = 0;
  let isStopped = false;
  let createEncoder: GPUDevice['createCommandEncoder'];
  let ownSubmit: GPUQueue['submit'] | undefined;
  let unwrapQueue = () => {};

  const recorder = {
    /** While this is set, the encoders that the device gives out are held back. */
    holdsBack: false,
    /** The first `drawCount` are the draws since that was last set to 0. */
    draws: [] as Exclude<PassStep<Extra>, Command>[],
    drawCount: 0,
    /** Encoders that are still open then make their commands as they were recorded. */
    stop(): void {
      isStopped = true;
      unwrapDevice();
      if (unsubmittedCount === 0) unwrapQueue();
    },
  };

  function onDraw(draw: (typeof recorder.draws)[0]): void {
    recorder.draws[recorder.drawCount++] = draw;
  }

  function onFinish(encoder: RecordedEncoder<Extra>, label = ''): GPUCommandBuffer {
    if (isStopped) return play(encoder, label);
    // WebGPU itself would throw on a stand-in, so a tool that has put its own `submit` back must not get one.
    if (queue.submit !== ownSubmit) wrapQueue();
    unsubmittedCount++;
    return new RecordedBuffer(recorder, encoder, label) as unknown as GPUCommandBuffer;
  }

  function playRenderPass(encoder: GPUCommandEncoder, recorded: RecordedPass<Extra>): void {
    if (!isStopped) rewriter.beforePass(encoder, recorded);
    const pass = encoder.beginRenderPass(recorded.descriptor);
    if (recorded.label) pass.label = recorded.label;
    const player = new Player(pass);
    for (const step of recorded.steps) {
      if ('name' in step) player.run(step);
      else if (step.extra && !isStopped) rewriter.play(player, step, step.extra);
      else player.draw(step, step.pipeline);
    }
  }

  function play({ descriptor, steps }: RecordedEncoder<Extra>, label: string): GPUCommandBuffer {
    const encoder = createEncoder.call(device, descriptor);
    for (const step of steps) {
      if (step instanceof RecordedPass) playRenderPass(encoder, step);
      else if (step instanceof RecordedComputePass) {
        const pass = encoder.beginComputePass(step.descriptor);
        for (const command of step.commands) runCommand(pass, command);
      } else runCommand(encoder, step);
    }
    return label ? encoder.finish({ label }) : encoder.finish();
  }

  const unwrapDevice = wrap(device, 'createCommandEncoder', (inner) => {
    createEncoder = inner;
    return (descriptor) => {
      const encoder = recorder.holdsBack
        ? (new RecordedEncoder(snapshot(descriptor), onDraw, onFinish) as unknown as GPUCommandEncoder)
        : inner.call(device, descriptor);
      onEncoder(encoder);
      return encoder;
    };
  });

  function wrapQueue(): void {
    unwrapQueue();
    unwrapQueue = wrap(queue, 'submit', (inner) => (given) => void submit(inner, given));
    ownSubmit = queue.submit;
  }

  function submit(inner: GPUQueue['submit'], given: Iterable<GPUCommandBuffer>): unknown {
    if (unsubmittedCount === 0) return inner.call(queue, given);
    const buffers = [...given];
    const encoders = buffers.map((buffer) =>
      buffer instanceof RecordedBuffer && buffer.recorder === recorder
        ? (buffer.encoder as RecordedEncoder<Extra>)
        : undefined,
    );
    if (!encoders.some(Boolean)) return inner.call(queue, buffers);
    const { holdsBack } = recorder;
    recorder.holdsBack = false;
    recorder.draws.length = recorder.drawCount = 0;
    const passes: RecordedPass<Extra>[] = [];
    for (const encoder of encoders)
      if (encoder) for (const step of encoder.steps) if (step instanceof RecordedPass) passes.push(step);
    if (!isStopped) rewriter.prepare(passes);
    for (const [k, encoder] of encoders.entries()) {
      if (!encoder) continue;
      unsubmittedCount--;
      buffers[k] = play(encoder, buffers[k].label);
    }
    inner.call(queue, buffers);
    if (!isStopped) rewriter.afterSubmit();
    else if (unsubmittedCount === 0) unwrapQueue();
    recorder.holdsBack = holdsBack;
    return undefined;
  }

  return recorder;
}
