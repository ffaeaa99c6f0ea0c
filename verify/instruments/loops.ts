// Counts how long each kernel's threads loop over global memory, which on a GPU is time that nothing can hide.

import { declarationsIn, reachedFrom } from '../../src/gpu/shader-text.js';
import { COPY_DST, COPY_SRC, STORAGE } from '../../src/gpu/usage.js';
import { download, submit } from '../device.js';
import { BINDING, COMPUTE_STAGE, closingOf, highestMarks, overridden } from './marks.js';

const ADDER = `
@group(0) @binding(${BINDING}) var<storage, read_write> turnsSeen: array<atomic<u32>, 2>;
fn markNumber(turns: u32) {
  atomicAdd(&turnsSeen[0], turns);
  atomicMax(&turnsSeen[1], turns);
}`;
const MOST_SUBMITS = 2 ** 14;

/** Adds a count to every loop that reaches a storage buffer, itself or through a call. */
function withCounter(source: string): string {
  const code = source.replace(/\/\/.*/g, '');
  const declarations = declarationsIn(code);
  const counted = code.replace(/\b(?:for|while|loop)\b[^{]*\{/g, (header, at: number) => {
    const loop = { name: 'theLoop', text: code.slice(at, closingOf(code, at + header.length - 1)) };
    const isGlobal = reachedFrom([...declarations, loop], [loop.name]).some(({ text }) => text.includes('var<storage'));
    return isGlobal ? `${header} loopTurns++;` : header;
  });
  const end = closingOf(counted, counted.indexOf('{', counted.indexOf('fn entry(')));
  return `${counted.slice(0, end)} markNumber(loopTurns); ${counted.slice(end)}\nvar<private> loopTurns: u32;`;
}

/**
 * Runs `work` on the device with counters in its kernels. For each kernel that ran, gives the most turns that any one
 * thread took, over all its loops together.
 */
export function longestLoops(
  device: GPUDevice,
  work: (counting: GPUDevice) => Promise<unknown>,
): Promise<Record<string, number>> {
  return highestMarks(device, withCounter, work);
}

/** The turns of all threads together, and the most of any one. */
export interface Turns {
  total: number;
  longest: number;
}

/**
 * Puts counters in the kernels whose names match. The device must allow one storage buffer more than the default.
 * `turnsOf` runs some work on the counting device, and gives the turns of each submit that had any.
 */
export function countTurns(device: GPUDevice, kernels: RegExp) {
  const buffer = device.createBuffer({ size: 8, usage: STORAGE | COPY_SRC | COPY_DST });
  const log = device.createBuffer({ size: 8 * MOST_SUBMITS, usage: COPY_SRC | COPY_DST });
  const ifCounted = <T>(label: string | undefined, entry: T) => (kernels.test(label ?? '') ? [entry] : []);
  let submits = 0;
  const counting = overridden(device, {
    createShaderModule: ({ label = '', code }) =>
      device.createShaderModule({ label, code: kernels.test(label) ? withCounter(code) + ADDER : code }),
    createBindGroupLayout({ label, entries }) {
      const own = { binding: BINDING, visibility: COMPUTE_STAGE, buffer: { type: 'storage' } } as const;
      return device.createBindGroupLayout({ label, entries: [...entries, ...ifCounted(label, own)] });
    },
    createBindGroup({ label, layout, entries }) {
      const own = { binding: BINDING, resource: { buffer } };
      return device.createBindGroup({ label, layout, entries: [...entries, ...ifCounted(label, own)] });
    },
    queue: overridden(device.queue, {
      submit(commands) {
        device.queue.submit(commands);
        submit(device, (encoder) => {
          encoder.copyBufferToBuffer(buffer, 0, log, 8 * submits++, 8);
          encoder.clearBuffer(buffer);
        });
      },
    }),
  });

  async function turnsOf<T>(work: () => Promise<T>): Promise<{ result: T; submits: Turns[] } & Turns> {
    submits = 0;
    const result = await work();
    const words = new Uint32Array(await download(device, { buffer: log }));
    const all = Array.from({ length: submits }, (_, k) => ({ total: words[2 * k], longest: words[2 * k + 1] }));
    return {
      result,
      submits: all.filter(({ total }) => total > 0),
      total: all.reduce((sum, { total }) => sum + total, 0),
      longest: Math.max(0, ...all.map(({ longest }) => longest)),
    };
  }

  return { device: counting, turnsOf };
}
