import { EVERY_WORLD, type Kind, type Span, type Tuning } from 'webgpu-broadphase';
import { upload } from '../device.js';
import { createOwner, type Keep } from '../owner.js';
import type { Random } from '../scenes/random.js';

/** What one seed of the differential run works with. */
export interface Trial {
  device: GPUDevice;
  random: Random;
  kind: Kind;
  tuning: Tuning;
  /** The most objects or vertices to use. */
  size: number;
  /** Uploads items at a random offset and stride, with NaNs between them. */
  scatter(data: Float32Array | Uint32Array, itemWords: number): Span;
  /** Destroys something when the trial ends. */
  keep: Keep;
}

/** Now and then, a world for each of `count` objects. */
export function someWorlds(random: Random, count: number): Uint32Array | undefined {
  const choices = [0, 1, 2 ** 20 - 1, random.below(2 ** 20), EVERY_WORLD];
  return random.chance(0.2) ? Uint32Array.from({ length: count }, () => random.pick(choices)) : undefined;
}

/** Runs a trial, and destroys all that it made. */
export async function runWith<R>(
  device: GPUDevice,
  run: (trial: Trial) => Promise<R>,
  choices: Pick<Trial, 'random' | 'kind' | 'tuning' | 'size'>,
): Promise<R> {
  const { random } = choices;
  const { keep, destroy } = createOwner();
  const scatter: Trial['scatter'] = (data, itemWords) => {
    const [offset, stride] = [random.pick([0, 1, 67]), itemWords + random.pick([0, 0, 1, 5])];
    const source = new Uint32Array(data.buffer, data.byteOffset, data.length);
    const words = new Uint32Array(offset + (source.length / itemWords) * stride).fill(0xffffffff);
    for (let item = 0; item < source.length / itemWords; item++)
      words.set(source.subarray(item * itemWords, (item + 1) * itemWords), offset + item * stride);
    return { buffer: keep(upload(device, words).buffer), offset: 4 * offset, stride: 4 * stride };
  };
  try {
    return await run({ ...choices, device, scatter, keep });
  } finally {
    destroy();
  }
}
