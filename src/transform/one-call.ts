import { checkTransform, invalidTransform, type TransformOptions } from '../core/arguments.js';
import type { Volumes } from '../core/kinds.js';
import { checkDevice } from '../gpu/device.js';
import { oneCall, readValid } from '../gpu/one-call.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { createTransformer } from './transformer.js';

/** One world volume for each column-major 4×4 affine matrix. Each holds the exact image of its local volume. */
export async function transformBounds(
  device: GPUDevice,
  local: Volumes,
  matrices: Float32Array,
  options: TransformOptions & TuningOptions = {},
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
      boundsIndex: options.boundsIndex && upload('boundsIndex', options.boundsIndex),
    }),
    (inputs, run) =>
      run(
        createTransformer(device, passOptions),
        (pass, encoder) => pass.encode(encoder, inputs),
        (pass) => readValid(pass, invalidTransform),
      ),
  );
  return results.volumes;
}
