// A real model's clashes. This needs three.js's renderer and so a page, which the benchmarks in clashes.ts do not.
import { findOverlappingMeshes } from 'webgpu-broadphase/three';
import type { Model } from '../examples/models/model.js';
import type { Benchmark } from './benchmark.js';
import { clashBenchmark } from './clashes.js';

export function modelClashBenchmark(name: string, load: () => Promise<Model>): Benchmark {
  return clashBenchmark(name, async (device) => {
    const { root, partOf } = await load();
    const find = () => findOverlappingMeshes(device, root, { partOf, exact: true, classify: false });
    const { triangleMeshes, matrices, boundsIndex } = await find();
    return { meshes: triangleMeshes, matrices, meshIndex: boundsIndex, wholeCall: async () => (await find()).pairs };
  });
}
