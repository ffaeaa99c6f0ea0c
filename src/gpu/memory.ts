import { checkLimit, roundUp, writeBuffer } from './device.js';
import { COPY_DST, COPY_SRC, STORAGE, VERTEX } from './usage.js';

// Even a buffer for nothing must be able to hold one item to be bound.
const SMALLEST_BYTES = 112;

/** Makes labelled buffers within the device's limits, and frees them together. */
export type Memory = ReturnType<typeof createMemory>;

export function createMemory(device: GPUDevice, label: string) {
  const buffers = new Set<GPUBuffer>();

  /** `setting` names, for the error, what made the buffer this large. */
  function unbound(name: string, bytes: number, usage: number, setting = name): GPUBuffer {
    checkLimit(device, bytes, setting, false);
    const buffer = device.createBuffer({
      label: `${label} ${name}`,
      size: Math.max(roundUp(bytes, 4), SMALLEST_BYTES),
      usage,
    });
    buffers.add(buffer);
    return buffer;
  }

  /** A buffer that kernels bind whole. */
  function storage(name: string, bytes: number, setting = name, moreUsage = 0): GPUBuffer {
    checkLimit(device, bytes, setting);
    return unbound(name, bytes, STORAGE | COPY_SRC | COPY_DST | moreUsage, setting);
  }

  function free(buffer: GPUBuffer): void {
    buffers.delete(buffer);
    buffer.destroy();
  }

  return {
    unbound,
    storage,
    free,
    /** A buffer that the caller's shaders and draws may use. */
    output: (name: string, bytes: number, setting: string, moreUsage = 0) =>
      storage(name, bytes, setting, VERTEX | moreUsage),
    filled(name: string, data: Float32Array | Uint32Array, moreUsage = 0): GPUBuffer {
      const buffer = storage(name, data.byteLength, name, moreUsage);
      writeBuffer(device, buffer, 0, data);
      return buffer;
    },
    destroy: () => buffers.forEach(free),
  };
}
