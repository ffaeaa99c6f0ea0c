// Counts how long each kernel's threads loop over global memory, which on a GPU is time that nothing can hide.

import { declarationsIn, reachedFrom } from '../../src/gpu/shader-text.js';
import { COPY_DST, COPY_SRC, STORAGE } from '../../src/gpu/usage.js';
import { download, submit } from '../device.js';

const COMPUTE_STAGE = 4;
const [TEXTURE_COPY_SRC, TEXTURE_STORAGE] = [1, 8];
// Some kernels use every storage buffer that a device allows, so each thread marks the texel whose index is its count.
const BINDING = 99;
const SIDE = 512;
const MARKER = `
@group(0) @binding(${BINDING}) var turnsSeen: texture_storage_2d<r32uint, write>;
fn markTurns() {
  let turns = min(loopTurns, ${SIDE * SIDE - 1}u);
  textureStore(turnsSeen, vec2u(turns % ${SIDE}u, turns / ${SIDE}u), vec4u(1));
}`;

const ADDER = `
@group(0) @binding(${BINDING}) var<storage, read_write> turnsSeen: array<atomic<u32>, 2>;
fn markTurns() {
  atomicAdd(&turnsSeen[0], loopTurns);
  atomicMax(&turnsSeen[1], loopTurns);
}`;
const MOST_SUBMITS = 2 ** 14;

function overridden<T extends object>(real: T, overrides: Partial<T>): T {
  return new Proxy(real, {
    get(_, name) {
      const value = Reflect.get(overrides, name) ?? Reflect.get(real, name);
      return typeof value === 'function' ? value.bind(real) : value;
    },
  });
}

function closingBrace(code: string, opening: number): number {
  let [at, depth] = [opening, 1];
  while (depth > 0) depth += { '{': 1, '}': -1 }[code[++at]] ?? 0;
  return at;
}

/** Adds a count to every loop that reaches a storage buffer, itself or through a call. */
function withCounter(source: string, counter: string): string {
  const code = source.replace(/\/\/.*/g, '');
  const declarations = declarationsIn(code);
  const counted = code.replace(/\b(?:for|while|loop)\b[^{]*\{/g, (header, at: number) => {
    const loop = { name: 'theLoop', text: code.slice(at, closingBrace(code, at + header.length - 1)) };
    const isGlobal = reachedFrom([...declarations, loop], [loop.name]).some(({ text }) => text.includes('var<storage'));
    return isGlobal ? `${header} loopTurns++;` : header;
  });
  const end = closingBrace(counted, counted.indexOf('{', counted.indexOf('fn entry(')));
  return `${counted.slice(0, end)} markTurns(); ${counted.slice(end)}\nvar<private> loopTurns: u32;${counter}`;
}

/**
 * Runs `work` on the device with counters in its kernels. For each kernel that ran, gives the most turns that any one
 * thread took, over all its loops together.
 */
export async function longestLoops(
  device: GPUDevice,
  work: (counting: GPUDevice) => Promise<unknown>,
): Promise<Record<string, number>> {
  const textures = new Map<string, GPUTexture>();
  const size = [SIDE, SIDE];
  const overrides: Partial<GPUDevice> = {
    createShaderModule: (module) => device.createShaderModule({ ...module, code: withCounter(module.code, MARKER) }),
    createBindGroupLayout({ label, entries }) {
      const own = { binding: BINDING, visibility: COMPUTE_STAGE, storageTexture: { format: 'r32uint' } } as const;
      return device.createBindGroupLayout({ label, entries: [...entries, own] });
    },
    createBindGroup({ label = '', layout, entries }) {
      const kernel = label.replace(/ \(\d+ wide\)$/, '');
      const usage = TEXTURE_STORAGE | TEXTURE_COPY_SRC;
      const texture = textures.get(kernel) ?? device.createTexture({ size, format: 'r32uint', usage });
      textures.set(kernel, texture);
      const own = { binding: BINDING, resource: texture.createView() };
      return device.createBindGroup({ label, layout, entries: [...entries, own] });
    },
  };
  await work(overridden(device, overrides));

  const buffer = device.createBuffer({ size: 4 * SIDE * SIDE, usage: COPY_SRC | COPY_DST });
  const longest: Record<string, number> = {};
  for (const [kernel, texture] of textures) {
    submit(device, (encoder) => encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * SIDE }, size));
    longest[kernel] = Math.max(new Uint32Array(await download(device, { buffer })).lastIndexOf(1), 0);
    texture.destroy();
  }
  buffer.destroy();
  return longest;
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
      device.createShaderModule({ label, code: kernels.test(label) ? withCounter(code, ADDER) : code }),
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
