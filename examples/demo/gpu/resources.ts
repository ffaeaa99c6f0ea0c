// Makes what one scene needs on the GPU, says how far compiling has got, and frees it all at once.
import type { Span } from 'webgpu-broadphase';

export type Resources = ReturnType<typeof createResources>;
export type ReportProgress = (text: string, share: number) => void;

export function createResources(device: GPUDevice, report: ReportProgress) {
  const owned: { destroy(): void }[] = [];
  const compiling: Promise<unknown>[] = [];
  let compiled = 0;

  function own<T extends { destroy(): void }>(thing: T): T {
    owned.push(thing);
    return thing;
  }

  /** Counts a pipeline, or a pass with all its kernels, towards the progress. */
  async function compile<T>(job: Promise<T>): Promise<T> {
    const tell = () => report(`Compiling shaders, ${compiled} of ${compiling.length}…`, compiled / compiling.length);
    compiling.push(job);
    tell();
    const result = await job;
    compiled++;
    tell();
    return result;
  }

  /** A storage buffer of zeros. It is never empty, since an empty one cannot be bound. */
  function allocate(bytes: number, moreUsage = 0): Span {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST | moreUsage;
    return { buffer: own(device.createBuffer({ size: Math.max(bytes, 4), usage })) };
  }

  function write({ buffer }: Span, data: Float32Array | Uint32Array): void {
    device.queue.writeBuffer(buffer, 0, data.buffer, data.byteOffset, data.byteLength);
  }

  function upload(data: Float32Array | Uint32Array, moreUsage = 0): Span {
    const span = allocate(data.byteLength, moreUsage);
    write(span, data);
    return span;
  }

  function bind(layout: GPUBindGroupLayout, spans: Span[]): GPUBindGroup {
    return device.createBindGroup({ layout, entries: spans.map((resource, binding) => ({ binding, resource })) });
  }

  /** Waits for passes that are still compiling, as after a failure, so that those are freed too. */
  async function destroy(): Promise<void> {
    await Promise.allSettled(compiling);
    for (const thing of owned) thing.destroy();
  }

  const pass = <T extends { destroy(): void }>(creating: Promise<T>) => compile(creating.then(own));
  return { device, report, own, compile, pass, allocate, write, upload, bind, destroy };
}
