import { watchingErrors } from './device.js';
import { createMemory } from './memory.js';
import type { Pass } from './pass.js';
import type { Span } from './span.js';

export interface OneCallSteps {
  /** Copies an array to the GPU. */
  upload(name: string, data: Float32Array | Uint32Array): Span;
  /** Creates a pass, encodes and submits it once, reads it, and destroys it. */
  run<P extends Pass, T>(
    creating: Promise<P>,
    encode: (pass: P, encoder: GPUCommandEncoder) => void,
    read: (pass: P) => Promise<T>,
  ): Promise<T>;
}

/**
 * The frame of a one-call function. `prepare` uploads the inputs before anything is awaited, so the
 * caller may reuse its arrays at once. Every buffer is freed, however the work ends.
 */
export async function oneCall<I, T>(
  device: GPUDevice,
  label: string,
  prepare: (upload: OneCallSteps['upload']) => I,
  work: (inputs: I, run: OneCallSteps['run']) => Promise<T>,
): Promise<T> {
  const memory = createMemory(device, label);
  try {
    const inputs = await watchingErrors(device, label, () =>
      prepare((name, data) => ({ buffer: memory.filled(name, data) })),
    );
    return await work(inputs, async (creating, encode, read) => {
      const pass = await creating;
      try {
        await watchingErrors(device, label, () => {
          const encoder = device.createCommandEncoder({ label });
          encode(pass, encoder);
          device.queue.submit([encoder.finish({ label })]);
        });
        return await read(pass);
      } finally {
        pass.destroy();
      }
    });
  } finally {
    memory.destroy();
  }
}

/** Reads a pass, and rejects with the error that `refuse` makes from the first invalid index, if any. */
export async function readValid<T extends { invalid: number }>(
  pass: Pass & { read(): Promise<T> },
  refuse: (index: number) => Error,
): Promise<T> {
  const results = await pass.read();
  if (results.invalid > 0) throw refuse((await pass.readStatus()).firstInvalid);
  return results;
}
