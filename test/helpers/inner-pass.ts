import { onTestFinished } from 'vitest';
import { buildPass } from '../../src/gpu/pass.js';
import { submit } from '../../verify/device.js';
import { device, subgroupDevice } from './gpu.js';

/** Every way in which the kernels are shaped. */
export const SETUPS = [
  { name: 'software', device, tuning: 'software' },
  { name: 'hardware', device, tuning: 'hardware' },
  { name: 'hardware with subgroups', device: subgroupDevice, tuning: 'hardware' },
];

/** Makes a pass of the library's inner parts, and runs it once. `prepare` allocates, and returns its plan. */
export async function runInnerPass({ device, tuning }, prepare) {
  const pass = await buildPass(device, 'test', { tuning }, (builder) => ({
    record: builder.recorder(prepare(builder), [{}]),
  }));
  onTestFinished(() => pass.destroy());
  let result;
  submit(device, (encoder) => {
    result = pass.record(encoder, {});
  });
  await pass.readStatus();
  return result;
}
