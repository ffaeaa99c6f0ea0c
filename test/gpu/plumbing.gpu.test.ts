import { expect, onTestFinished, test, vi } from 'vitest';
import { createCounter } from '../../src/gpu/count.js';
import { device, submit, upload, wordsOf } from '../helpers/gpu.js';
import { runInnerPass, SETUPS } from '../helpers/inner-pass.js';
import source from './plumbing.kernel.wgsl';

const { COPY_DST, COPY_SRC, STORAGE_BINDING, TEXTURE_BINDING } = GPUTextureUsage;

/** Runs the kernel with a workgroup for each item. */
async function run(count, capacity) {
  const usage = COPY_DST | COPY_SRC | STORAGE_BINDING | TEXTURE_BINDING;
  const [given, copy] = [0, 1].map(() => device.createTexture({ size: [1, 1], format: 'r32uint', usage }));
  device.queue.writeTexture({ texture: given }, Uint32Array.of(41), {}, [1, 1]);
  const output = upload(new Uint32Array(capacity));
  await runInnerPass(SETUPS[0], (pass) => {
    const bindCounted = createCounter(pass, 'capacity', capacity);
    const args = {
      signed: -8,
      four: [9, 9, 9, 4],
      flag: true,
      source: given.createView(),
      copy: copy.createView(),
      output,
    };
    return (commands) => {
      const itemCount = bindCounted(commands, 'count', count, []).count;
      commands.run(pass.kernel(source, {}, 1), itemCount.threads(), { ...args, itemCount });
    };
  });
  const texel = upload(new Uint32Array(1));
  submit((encoder) => encoder.copyTextureToBuffer({ texture: copy }, texel, [1, 1]));
  return { output: await wordsOf(output, capacity), texel: (await wordsOf(texel, 1))[0] };
}

test('a kernel gets signed, vector and flag parameters, and textures', async () => {
  expect(await run(3, 4)).toEqual({ output: [1, 2, 3, 0], texel: 42 });
});

test.each([
  ['dispatchWorkgroups', (count) => count],
  ['dispatchWorkgroupsIndirect', (count) => upload(Uint32Array.of(count))],
])('more than 65,535 workgroups reach every item, through %s', async (method, counted) => {
  const spy = vi.spyOn(GPUComputePassEncoder.prototype, method);
  onTestFinished(() => spy.mockRestore());
  const { output } = await run(counted(140_001), 150_000);
  expect(output.findIndex((value, item) => value !== (item < 140_001 ? item + 1 : 0))).toBe(-1);
  const [first, second] = spy.mock.calls[0];
  const [x, y] =
    method === 'dispatchWorkgroups' ? [first, second] : await wordsOf({ buffer: first, offset: second }, 2);
  expect(x * y).toBeGreaterThanOrEqual(140_001);
});
