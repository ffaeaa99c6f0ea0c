import { submitChecked, watchingErrors } from './failures.js';
import { createMemory } from './memory.js';
import type { Pass } from './pass.js';
import type { Span } from './span.js';

/** A pass that leaves out invalid inputs, and says how many there were. */
export interface OneCallPass<Inputs, Results extends { invalid: number }> extends Pass {
  encode(encoder: GPUCommandEncoder, inputs: Inputs): void;
  read(): Promise<Results>;
}

/** Copies an array to the GPU. */
export type Upload = (name: string, data: Float32Array | Uint32Array) => Span;

/**
 * Encodes a pass once, submits it and reads it. An invalid input rejects with the error that `refuse` makes of the first
 * one's index. The pass lives until the call ends.
 */
export type Run = <Inputs, Results extends { invalid: number }>(
  pass: OneCallPass<Inputs, Results>,
  inputs: NoInfer<Inputs>,
  refuse: (index: number) => Error,
) => Promise<Results>;

/**
 * The frame of a one-call function. `prepare` uploads the inputs before anything is awaited, so the
 * caller may reuse its arrays at once. Every buffer is freed, however the work ends.
 */
export async function oneCall<Inputs, Results>(
  device: GPUDevice,
  label: string,
  prepare: (upload: Upload) => Inputs,
  work: (inputs: Inputs, run: Run) => Promise<Results>,
): Promise<Results> {
  const memory = createMemory(device, label);
  const passes: Pass[] = [];
  const upload: Upload = (name, data) => ({ buffer: memory.filled(name, data) });
  const run: Run = async (pass, inputs, refuse) => {
    passes.push(pass);
    await submitChecked(device, label, (encoder) => pass.encode(encoder, inputs));
    const results = await pass.read();
    if (results.invalid > 0) throw refuse((await pass.readStatus()).firstInvalid);
    return results;
  };
  try {
    return await work(await watchingErrors(device, label, () => prepare(upload)), run);
  } finally {
    for (const owned of [...passes, memory]) owned.destroy();
  }
}
