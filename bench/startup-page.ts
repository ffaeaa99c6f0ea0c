import * as gpu from 'webgpu-broadphase';
import { expectSame } from '../verify/checks/common.js';
import { requestDevice } from '../verify/device.js';

const triangleAt = (x: number) => new Float32Array([x, 0, 0, x + 2, 0, 0, x, 2, 1]);
const options = { kind: 'aabb', maxObjects: 1e5 } as const;

const JOBS: Record<string, (device: GPUDevice) => Promise<unknown>> = {
  async 'fitting and pairing three OBBs, in one call each'(device) {
    const boxes = await gpu.fitBounds(device, [0, 1, 9].map(triangleAt), { kind: 'obb' });
    expectSame('findPairs', await gpu.findPairs(device, boxes), [0, 1]);
  },
  'a culler for 100,000 AABBs': (device) => gpu.createCuller(device, options),
  'a finder for 100,000 AABBs': (device) => gpu.createPairFinder(device, { ...options, maxPairs: 1e5 }),
};

export const jobNames = () => Object.keys(JOBS);

export async function timeJob(name: string): Promise<{ ms: number; pipelines: number }> {
  const device = await requestDevice();
  const compile = device.createComputePipelineAsync.bind(device);
  let pipelines = 0;
  device.createComputePipelineAsync = (descriptor) => {
    pipelines++;
    return compile(descriptor);
  };
  const start = performance.now();
  await JOBS[name](device);
  return { ms: performance.now() - start, pipelines };
}
