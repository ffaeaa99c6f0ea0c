import finishSource from '../../shaders/fit/finish-moments.wgsl';
import { buildPass, type PassOptions } from '../gpu/pass.js';
import { createSweep } from './sweep.js';
import type { MeshCapacity, VertexInputs } from './vertex-source.js';

/** The pass behind `computeMoments`: the covariance fit's first steps, for exactly `maxMeshes` meshes. */
export function createMomentsPass(device: GPUDevice, options: PassOptions & MeshCapacity) {
  return buildPass(device, 'moments', options, (shop) => {
    const size = 36 * options.maxMeshes;
    const range = { buffer: shop.memory.storage('moments', size, `${options.maxMeshes} meshes`), size };
    const sweep = createSweep(shop, { ...options, dop: 0, moments: true, maxPoints: 0 });
    const finish = shop.kernel('fit moments', finishSource, sweep.defines);
    const record = shop.recorder({ dispatches: sweep.dispatches + 1, uploads: sweep.uploads });
    return {
      encode(encoder: GPUCommandEncoder, inputs: VertexInputs): void {
        record(encoder, {}, (commands) => {
          commands.run(finish, options.maxMeshes, { ...sweep.encode(commands, inputs), output: range.buffer });
        });
      },
      read: () =>
        shop.read([range], async ({ invalid }, take) => ({
          invalid,
          moments: new Float32Array((await take(range)).buffer),
        })),
    };
  });
}
