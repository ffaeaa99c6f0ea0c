import { checkTransform, invalidTransform, type TransformOptions } from '../arguments/transform.js';
import { checkDevice } from '../gpu/device.js';
import { oneCall } from '../gpu/one-call.js';
import type { Volumes } from '../kinds/kinds.js';
import { createTransformerFor } from './transformer.js';

/** One world volume for each column-major 4×4 affine matrix. Each holds the exact image of its local volume. */
export async function transformBounds(
  device: GPUDevice,
  local: Volumes,
  matrices: Float32Array,
  options: TransformOptions = {},
): Promise<Volumes> {
  checkDevice(device);
  const counts = checkTransform(local, matrices, options);
  const passOptions = { kind: local.kind, maxObjects: counts.count, maxEncodes: 1, tuning: options.tuning };
  const results = await oneCall(
    device,
    'transformBounds',
    (upload) => ({
      ...counts,
      volumes: upload('local', local.data),
      matrices: upload('matrices', matrices),
      nextMatrices: options.nextMatrices && upload('nextMatrices', options.nextMatrices),
      boundsIndex: options.boundsIndex && upload('boundsIndex', options.boundsIndex),
    }),
    async (inputs, run) => run(await createTransformerFor(device, passOptions, inputs), inputs, invalidTransform),
  );
  return results.volumes;
}
