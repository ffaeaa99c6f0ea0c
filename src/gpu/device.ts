import { describe } from '../arguments/values.js';

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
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

/** A buffer that is not `bound` whole only has to exist. */
export function checkLimit(device: GPUDevice, bytes: number, what: string, bound = true): void {
  const limits = bound ? (['maxStorageBufferBindingSize', 'maxBufferSize'] as const) : (['maxBufferSize'] as const);
  for (const limit of limits) {
    if (bytes <= device.limits[limit]) continue;
    throw new RangeError(
      `${what} needs ${bytes} bytes in one buffer, but the device's ${limit} is ${device.limits[limit]}. ` +
        `Lower it, or ask for more: adapter.requestDevice({ requiredLimits: { ${limit}: adapter.limits.${limit} } }).`,
    );
  }
}
