// Lets rewritten kernels mark numbers, and gives the highest that each kernel marked.

import { COPY_DST, COPY_SRC } from '../../src/gpu/usage.js';
import { download, submit } from '../device.js';

export const COMPUTE_STAGE = 4;
const [TEXTURE_COPY_SRC, TEXTURE_STORAGE] = [1, 8];
// Some kernels use every storage buffer that a device allows, so a thread marks the texel whose index is its number.
export const BINDING = 99;
const SIDE = 512;
const MARKER = `
@group(0) @binding(${BINDING}) var numbersSeen: texture_storage_2d<r32uint, write>;
fn markNumber(number: u32) {
  let texel = min(number, ${SIDE * SIDE - 1}u);
  textureStore(numbersSeen, vec2u(texel % ${SIDE}u, texel / ${SIDE}u), vec4u(1));
}`;

export function overridden<T extends object>(real: T, overrides: Partial<T>): T {
  return new Proxy(real, {
    get(_, name) {
      const value = Reflect.get(overrides, name) ?? Reflect.get(real, name);
      return typeof value === 'function' ? value.bind(real) : value;
    },
  });
}

/** Where the bracket or brace at `opening` is closed. */
export function closingOf(code: string, opening: number): number {
  let [at, depth] = [opening, 1];
  while (depth > 0) depth += { '{': 1, '[': 1, '}': -1, ']': -1 }[code[++at]] ?? 0;
  return at;
}

/** Runs `work` on the device, with each kernel's code, less its comments, rewritten to call `markNumber`. */
export async function highestMarks(
  device: GPUDevice,
  rewrite: (code: string) => string,
  work: (marking: GPUDevice) => Promise<unknown>,
): Promise<Record<string, number>> {
  const textures = new Map<string, GPUTexture>();
  const size = [SIDE, SIDE];
  const overrides: Partial<GPUDevice> = {
    createShaderModule: (module) =>
      device.createShaderModule({ ...module, code: rewrite(module.code.replace(/\/\/.*/g, '')) + MARKER }),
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
  const highest: Record<string, number> = {};
  for (const [kernel, texture] of textures) {
    submit(device, (encoder) => encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * SIDE }, size));
    highest[kernel] = Math.max(new Uint32Array(await download(device, { buffer })).lastIndexOf(1), 0);
    texture.destroy();
  }
  buffer.destroy();
  return highest;
}
