// Turns WebGPU's own failures, which come late and on the side, into rejections of the work that they spoil.

import { DeviceLostError } from '../arguments/errors.js';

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

/** Calls `listener` when the device is lost, unless the result has been called by then. */
export function whenLost(device: GPUDevice, listener: () => void): () => void {
  const { waiting } = watchLoss(device);
  waiting.add(listener);
  return () => waiting.delete(listener);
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

/** Submits what `record` records, and rejects if WebGPU refuses it. */
export function submitChecked(
  device: GPUDevice,
  label: string,
  record: (encoder: GPUCommandEncoder) => void,
): Promise<void> {
  return watchingErrors(device, label, () => {
    const encoder = device.createCommandEncoder({ label });
    record(encoder);
    device.queue.submit([encoder.finish({ label })]);
  });
}
