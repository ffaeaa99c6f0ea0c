// Apart from clashes.ts, which also runs where there is no page for three.js's renderer.
import { findOverlappingMeshes } from 'webgpu-broadphase/three';
import type { Model } from '../examples/models/model.js';
import { clashBenchmark } from './clashes.js';
import type { Benchmark } from './measure.js';

export function modelClashBenchmark(name: string, load: () => Promise<Model>): Benchmark {
  return clashBenchmark(name, async (device) => {
    const { root, partOf } = await load();
    const find = () => findOverlappingMeshes(device, root, { partOf, exact: true });
    const { triangleMeshes, matrices, boundsIndex } = await find();
    return { meshes: triangleMeshes, matrices, meshIndex: boundsIndex, wholeCall: async () => (await find()).pairs };
  });
}
