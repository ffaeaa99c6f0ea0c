// Exact clashes, from arrays to the answer. Both sides are given the candidate pairs, and build their trees each time.
import { findClashes, findPairs, fitBounds, type TriangleMesh, transformBounds } from 'webgpu-broadphase';
import { findOverlappingMeshes } from 'webgpu-broadphase/three';
import { mat4 } from 'wgpu-matrix';
import type { Model } from '../examples/models/model.js';
import { fail, pairKeys } from '../verify/agree.js';
import { checkWitnesses } from '../verify/agree-clashes.js';
import { hillsMesh, ringMesh, strewnMatrices } from '../verify/clash-scenes.js';
import { type Benchmark, inTurns } from './measure.js';
import { meshBvhClashes } from './peers/clashes.js';

interface Assembly {
  meshes: TriangleMesh[];
  matrices: Float32Array;
  meshIndex: Uint32Array;
}

function clashes(name: string, load: (device: GPUDevice) => Promise<Assembly>): Benchmark {
  return {
    name: `clashes ${name}`,
    async run({ device }) {
      const { meshes, matrices, meshIndex } = await load(device);
      const positions = meshes.map((mesh) => mesh.positions);
      const local = await fitBounds(device, positions, { kind: 'obb' });
      const pairs = await findPairs(device, await transformBounds(device, local, matrices, { boundsIndex: meshIndex }));
      const ours = () => findClashes(device, meshes, matrices, { meshIndex, pairs });
      // Compiling could use up the time that a contender is given.
      await ours();
      const { ms, answers } = await inTurns({
        ours,
        'three-mesh-bvh': () => meshBvhClashes(meshes, matrices, { meshIndex, pairs }),
      });
      checkWitnesses(answers.ours, { meshes, matrices, meshIndex });
      const found = new Set(pairKeys(answers.ours.pairs));
      const lost = pairKeys(answers['three-mesh-bvh']).filter((key) => !found.has(key));
      if (lost.length > 0) fail(`${lost.length} of three-mesh-bvh's intersections are missing`);
      return { ms, facts: { candidates: pairs.length / 2, clashes: found.size } };
    },
  };
}

function rings(count: number, triangles: number): Assembly {
  const matrices = strewnMatrices(count, 2.2 * Math.cbrt(count));
  return { meshes: [ringMesh(triangles)], matrices, meshIndex: new Uint32Array(count) };
}

function ringsOnHills(count: number, triangles: number): Assembly {
  const side = 4 * Math.cbrt(count);
  const matrices = strewnMatrices(count + 1, side);
  matrices.set(mat4.identity());
  const meshIndex = new Uint32Array(count + 1).fill(1, 1);
  return { meshes: [hillsMesh(triangles, side), ringMesh(1000)], matrices, meshIndex };
}

export const CLASH_BENCHMARKS = [
  clashes('10,000 rings of 10,000 triangles', async () => rings(1e4, 1e4)),
  clashes('1,000 rings on 3 million triangles', async () => ringsOnHills(1e3, 3e6)),
];

export function modelClashBenchmark(name: string, load: () => Promise<Model>): Benchmark {
  return clashes(name, async (device) => {
    const { root, partOf } = await load();
    const { triangleMeshes, matrices, boundsIndex } = await findOverlappingMeshes(device, root, { partOf, exact: true });
    return { meshes: triangleMeshes, matrices, meshIndex: boundsIndex };
  });
}
