import { createTransformer, type Kind } from 'webgpu-broadphase';
import { checkTransform } from '../verify/checks/volumes.js';
import { submit } from '../verify/device.js';
import { createRandom } from '../verify/scenes/random.js';
import { sceneMatrices, sceneVolumes } from '../verify/scenes/standard.js';
import type { Benchmark } from './benchmark.js';
import { readingKernel } from './kernels.js';
import { inTurns } from './measure.js';

const [COUNT, CHECKED] = [1e6, 2e4];

/** The volumes stay on the GPU, as they do in a frame. */
function transforming(kind: Kind): Benchmark {
  return {
    name: `transform ${kind} 1M`,
    async run(bench) {
      const { device, upload, keep } = bench;
      const [local, matrices] = [sceneVolumes(kind, 'uniform', COUNT), sceneMatrices(createRandom(1), COUNT, 100)];
      const inputs = { volumes: upload(local.data), matrices: upload(matrices), count: COUNT };
      const transformer = keep(await createTransformer(device, { kind, maxObjects: COUNT }));
      const { ms } = await inTurns({
        ours() {
          submit(device, (encoder) => transformer.encode(encoder, inputs));
          return transformer.readStatus();
        },
        'reading kernel': await readingKernel(bench, inputs.matrices, matrices),
      });
      const last = (data: Float32Array) => data.subarray((data.length / COUNT) * (COUNT - CHECKED));
      const { volumes } = await transformer.read();
      checkTransform({ kind, data: last(volumes.data) }, { kind, data: last(local.data) }, last(matrices));
      return { ms };
    },
  };
}

export const TRANSFORM_BENCHMARKS = (['aabb', 'obb'] as const).map(transforming);
