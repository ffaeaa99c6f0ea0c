// Counts what an engine's frame really asks of WebGPU, whoever records it. For browsers.
import { download } from '../device.js';

export interface Draw {
  /** Vertices or indices of one instance. */
  vertices: number;
  instances: number;
  /** The label of its render pass, and whether that has no colour. */
  pass: string;
  isDepthOnly: boolean;
}

export interface Drawn {
  submits: number;
  dispatches: number;
  /** How often a render pass was given a bind group, and an index. */
  bindings: number;
  indexBindings: number;
  draws: Draw[];
  /** Of all draws together. */
  instances: number;
}

type Pending = { draw: Draw; buffer: GPUBuffer; offset: number };
// biome-ignore lint/suspicious/noExplicitAny: it wraps methods of any signature
type Method = (this: any, ...args: any[]) => any;

const MOST_INDIRECT = 1 << 18;

/**
 * Runs `frame` and reads back the arguments that each indirect draw had at its submit. Their buffers need `COPY_SRC`.
 * Draws in render bundles are not seen.
 */
export async function drawnBy(device: GPUDevice, frame: () => unknown): Promise<Drawn> {
  const drawn: Drawn = { submits: 0, dispatches: 0, bindings: 0, indexBindings: 0, draws: [], instances: 0 };
  const counts = device.createBuffer({
    size: 8 * MOST_INDIRECT,
    usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
  });
  const indirect: Draw[] = [];
  const passes = new WeakMap<
    object,
    { pending: Pending[]; encoder: GPUCommandEncoder; pass: string; isDepthOnly: boolean }
  >();
  const restores: (() => void)[] = [];

  function after(prototype: object, names: string[], watch: Method): void {
    for (const name of names) {
      const original: Method = Reflect.get(prototype, name);
      restores.push(() => Reflect.set(prototype, name, original));
      Reflect.set(prototype, name, function (this: object, ...args: unknown[]) {
        const result = original.apply(this, args);
        watch.call(this, result, ...args);
        return result;
      });
    }
  }
  function addDraw(encoder: object, vertices: number, instances: number): Draw {
    const { pass = '', isDepthOnly = false } = passes.get(encoder) ?? {};
    return drawn.draws[drawn.draws.push({ vertices, instances, pass, isDepthOnly }) - 1];
  }

  after(GPUQueue.prototype, ['submit'], () => drawn.submits++);
  after(
    GPUComputePassEncoder.prototype,
    ['dispatchWorkgroups', 'dispatchWorkgroupsIndirect'],
    () => drawn.dispatches++,
  );
  after(GPUCommandEncoder.prototype, ['beginRenderPass'], function (pass, { label = '', colorAttachments }) {
    passes.set(pass, { pending: [], encoder: this, pass: label, isDepthOnly: colorAttachments.length === 0 });
  });
  after(GPURenderPassEncoder.prototype, ['setBindGroup'], () => drawn.bindings++);
  after(GPURenderPassEncoder.prototype, ['setIndexBuffer'], () => drawn.indexBindings++);
  after(GPURenderPassEncoder.prototype, ['draw', 'drawIndexed'], function (_, vertices, instances = 1) {
    addDraw(this, vertices, instances);
  });
  after(GPURenderPassEncoder.prototype, ['drawIndirect', 'drawIndexedIndirect'], function (_, buffer, offset) {
    passes.get(this)?.pending.push({ draw: addDraw(this, 0, 0), buffer, offset });
  });
  // Later passes may reuse the arguments' place, so they are set aside as each pass ends.
  after(GPURenderPassEncoder.prototype, ['end'], function () {
    const { pending = [], encoder } = passes.get(this) ?? {};
    for (const { draw, buffer, offset } of pending)
      encoder?.copyBufferToBuffer(buffer, offset, counts, 8 * (indirect.push(draw) - 1), 8);
  });

  try {
    const running = frame();
    if (running instanceof Promise) await running;
  } finally {
    for (const restore of restores) restore();
  }
  const words = new Uint32Array(await download(device, { buffer: counts }, 8 * indirect.length + 8));
  counts.destroy();
  for (const [k, draw] of indirect.entries()) [draw.vertices, draw.instances] = words.subarray(2 * k);
  drawn.instances = drawn.draws.reduce((sum, { instances }) => sum + instances, 0);
  return drawn;
}
