import { DeviceLostError } from '../checks/errors.js';
import { describe } from '../checks/values.js';

// Spelled out because some runtimes, such as Node, have no global GPUBufferUsage.
export const MAP_READ = 1;
export const COPY_SRC = 4;
export const COPY_DST = 8;
export const VERTEX = 32;
export const UNIFORM = 64;
export const STORAGE = 128;
export const INDIRECT = 256;

/** Offsets of bindings are multiples of this on every device. */
export const BINDING_ALIGNMENT = 256;

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

interface LossWatch {
  error?: DeviceLostError;
  waiting: Set<(error: Error) => void>;
}

const lossWatches = /* @__PURE__ */ new WeakMap<GPUDevice, LossWatch>();

function watchLoss(device: GPUDevice): LossWatch {
  const known = lossWatches.get(device);
  if (known) return known;
  const watch: LossWatch = { waiting: new Set() };
  lossWatches.set(device, watch);
  device.lost.then((info) => {
    watch.error = new DeviceLostError(info);
    for (const reject of watch.waiting) reject(watch.error);
  });
  return watch;
}

/** Throws once the device has announced its loss. */
export function checkNotLost(device: GPUDevice): void {
  const { error } = watchLoss(device);
  if (error) throw error;
}

export function checkDevice(device: GPUDevice): void {
  if (typeof device?.createComputePipelineAsync !== 'function') {
    throw new TypeError(`device is ${describe(device)}; pass a GPUDevice from adapter.requestDevice().`);
  }
}

export function checkEncoder(encoder: GPUCommandEncoder): void {
  if (typeof encoder?.beginComputePass !== 'function') {
    throw new TypeError(`encoder is ${describe(encoder)}; pass a GPUCommandEncoder.`);
  }
}

/** Deno crashes on a write of no bytes. */
export function writeBuffer(
  device: GPUDevice,
  buffer: GPUBuffer,
  offset: number,
  data: Float32Array | Uint32Array,
): void {
  if (data.length > 0) device.queue.writeBuffer(buffer, offset, data as Uint32Array<ArrayBuffer>);
}

/** Settles as `work` does, unless the device is lost: that is then the cause given. */
export async function unlessLost<T>(device: GPUDevice, work: Promise<T>): Promise<T> {
  const watch = watchLoss(device);
  // Racing `device.lost` itself would keep every result alive for as long as the device.
  let onLoss: (error: Error) => void = () => {};
  const loss = new Promise<never>((_, reject) => {
    onLoss = reject;
  });
  watch.waiting.add(onLoss);
  if (watch.error) onLoss(watch.error);
  try {
    return await Promise.race([loss, work]);
  } catch (error) {
    // The work can fail a moment before the loss is announced.
    await Promise.race([loss, new Promise((resolve) => setTimeout(resolve, 50))]);
    throw error;
  } finally {
    watch.waiting.delete(onLoss);
  }
}

/**
 * Runs synchronous WebGPU calls, and rejects if they raised an error. Nothing is awaited inside the
 * error scopes, so other calls on the device cannot land in them.
 */
export async function watchingErrors<T>(device: GPUDevice, label: string, calls: () => T): Promise<T> {
  device.pushErrorScope('validation');
  device.pushErrorScope('out-of-memory');
  let result: T;
  let errors: Promise<(GPUError | null)[]>;
  try {
    result = calls();
  } finally {
    errors = Promise.all([device.popErrorScope(), device.popErrorScope()]);
    errors.catch(() => {});
  }
  const [memory, validation] = await unlessLost(device, errors);
  if (memory) {
    throw new Error(`${label}: the GPU is out of memory; lower the capacities. ${memory.message}`, { cause: memory });
  }
  if (validation) throw new Error(`${label}: ${validation.message}`, { cause: validation });
  return result;
}

export function checkLimit(device: GPUDevice, bytes: number, what: string, bound = true): void {
  for (const limit of ['maxStorageBufferBindingSize', 'maxBufferSize'].slice(bound ? 0 : 1) as 'maxBufferSize'[]) {
    if (bytes <= device.limits[limit]) continue;
    throw new RangeError(
      `${what} needs ${bytes} bytes in one buffer, but the device's ${limit} is ${device.limits[limit]}. ` +
        `Lower it, or ask for more: adapter.requestDevice({ requiredLimits: { ${limit}: adapter.limits.${limit} } }).`,
    );
  }
}
