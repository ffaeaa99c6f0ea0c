// Counts how long each kernel's threads loop over global memory, which on a GPU is time that nothing can hide.

import { declarationsIn, reachedFrom } from '../../src/gpu/shader-text.js';
import { COPY_DST, COPY_SRC } from '../../src/gpu/usage.js';
import { download, submit } from '../device.js';

const COMPUTE_STAGE = 4;
const [TEXTURE_COPY_SRC, TEXTURE_STORAGE] = [1, 8];
// Some kernels use every storage buffer that a device allows, so each thread marks the texel whose index is its count.
const BINDING = 99;
const SIDE = 512;
const COUNTER = `
var<private> loopTurns: u32;
@group(0) @binding(${BINDING}) var turnsSeen: texture_storage_2d<r32uint, write>;
fn markTurns() {
  let turns = min(loopTurns, ${SIDE * SIDE - 1}u);
  textureStore(turnsSeen, vec2u(turns % ${SIDE}u, turns / ${SIDE}u), vec4u(1));
}`;

function closingBrace(code: string, opening: number): number {
  let [at, depth] = [opening, 1];
  while (depth > 0) depth += { '{': 1, '}': -1 }[code[++at]] ?? 0;
  return at;
}

/** Adds a count to every loop that reaches a storage buffer, itself or through a call. */
function withCounter(source: string): string {
  const code = source.replace(/\/\/.*/g, '');
  const declarations = declarationsIn(code);
  const counted = code.replace(/\b(?:for|while|loop)\b[^{]*\{/g, (header, at: number) => {
    const loop = { name: 'theLoop', text: code.slice(at, closingBrace(code, at + header.length - 1)) };
    const isGlobal = reachedFrom([...declarations, loop], [loop.name]).some(({ text }) => text.includes('var<storage'));
    return isGlobal ? `${header} loopTurns++;` : header;
  });
  const end = closingBrace(counted, counted.indexOf('{', counted.indexOf('fn entry(')));
  return `${counted.slice(0, end)} markTurns(); ${counted.slice(end)}${COUNTER}`;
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
    createShaderModule: (module) => device.createShaderModule({ ...module, code: withCounter(module.code) }),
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
  await work(
    new Proxy(device, {
      get(_, name) {
        const value = Reflect.get(overrides, name) ?? Reflect.get(device, name);
        return typeof value === 'function' ? value.bind(device) : value;
      },
    }),
  );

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
