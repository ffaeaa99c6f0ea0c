import { makeOrientedBoundingBoxFromPoints } from '@math.gl/culling';
import { createFitter, type FitOptions } from 'webgpu-broadphase';
import { joinMeshes } from '../src/fit/join.js';
import { checkHoldsVertices, volumeOf } from '../verify/checks/volumes.js';
import { createRandom } from '../verify/scenes/random.js';
import { cloudMesh } from '../verify/scenes/standard.js';
import { type Benchmark, COUNTS } from './benchmark.js';
import { readingKernel } from './kernels.js';
import { inTurns, prepare } from './measure.js';

const METHODS = {
  covariance: { kind: 'obb', method: 'pca' },
  tight: { kind: 'obb', method: 'tight' },
  sphere: { kind: 'sphere' },
} satisfies Record<string, FitOptions>;

// Past this, the peer's arrays of points would not fit in memory.
const MOST_FOR_PEER = 1e6;

function fitting(method: keyof typeof METHODS, size: string, meshCount: number, vertices: number): Benchmark {
  return {
    name: `fit ${method} ${size}`,
    async run(bench) {
      const random = createRandom(1);
      const meshes = Array.from({ length: meshCount }, () => cloudMesh(random, vertices));
      const { data, ranges } = joinMeshes(meshes);
      const positions = bench.upload(data);
      const options = { ...METHODS[method], maxMeshes: meshCount, maxVertices: meshCount * vertices };
      const ours = await prepare(bench, () => createFitter(bench.device, options), { positions, meshes: ranges });
      const withPeer = method !== 'sphere' && options.maxVertices <= MOST_FOR_PEER;
      const points = withPeer
        ? meshes.map((mesh) =>
            Array.from({ length: vertices }, (_, k) => [mesh[3 * k], mesh[3 * k + 1], mesh[3 * k + 2]]),
          )
        : [];
      const { ms, answers } = await inTurns({
        ours: ours.frame,
        'math.gl': () => points.map((list) => makeOrientedBoundingBoxFromPoints(list)),
        'reading kernel': await readingKernel(bench, positions, data),
      });
      checkHoldsVertices(answers.ours.volumes, meshes);
      if (!withPeer)
        return { ms: { ours: ms.ours, 'reading kernel': ms['reading kernel'] }, ...(await ours.explain()) };

      const total = (boxes: ArrayLike<number>[]) => boxes.reduce((sum, box) => sum + volumeOf('obb', box), 0);
      const own = total(meshes.map((_, k) => answers.ours.volumes.data.subarray(12 * k, 12 * k + 12)));
      const ratio = own / total(answers['math.gl'].map(({ center, halfAxes }) => [...center, ...halfAxes]));
      if (ratio > 1.01) throw new Error(`Our boxes are ${ratio} times the size of math.gl's.`);
      return { ms, ...(await ours.explain()) };
    },
  };
}

export const FIT_BENCHMARKS: Benchmark[] = [
  ...Object.entries({ ...COUNTS, '10M': 1e7 }).map(([size, vertices]) => fitting('covariance', size, 1, vertices)),
  fitting('tight', '1M', 1, 1e6),
  fitting('sphere', '1M', 1, 1e6),
  ...(['covariance', 'tight', 'sphere'] as const).map((method) => fitting(method, '10k meshes of 100', 1e4, 100)),
];
