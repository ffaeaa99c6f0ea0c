// Exact clashes, from arrays to the answer. Both sides are given the candidate pairs, build their trees each time, and name nothing.
// three-mesh-bvh gets the time of the quicker of its two tests.
import {
  createMeshSet,
  findClashes,
  findPairs,
  fitBounds,
  type TriangleMesh,
  transformBounds,
} from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { checkWitnesses, namedPairs } from '../verify/checks/clashes.js';
import { expectSame, fail } from '../verify/checks/common.js';
import { pairKeys } from '../verify/checks/pairs.js';
import { BUILDING_RULES, building, wrongFaults } from '../verify/scenes/building.js';
import { hillsMesh, ringMesh, strewnMatrices } from '../verify/scenes/clashes.js';
import type { Benchmark } from './benchmark.js';
import { inTurns } from './measure.js';
import { BVH_TESTS, meshBvhClashes } from './peers/clashes.js';

interface Assembly {
  meshes: TriangleMesh[];
  matrices: Float32Array;
  meshIndex: Uint32Array;
  /** Whether one mesh set can hold the meshes. */
  isKept?: boolean;
  /** Finds the clashing pairs from a scene, with nothing given. */
  wholeCall?: () => Promise<Uint32Array>;
}

export function clashBenchmark(name: string, load: (device: GPUDevice) => Promise<Assembly>): Benchmark {
  return {
    name: `clashes ${name}`,
    async run({ device, keep }) {
      const { meshes, matrices, meshIndex, wholeCall, isKept = true } = await load(device);
      const positions = meshes.map((mesh) => mesh.positions);
      const local = await fitBounds(device, positions, { kind: 'obb' });
      const pairs = await findPairs(device, await transformBounds(device, local, matrices, { boundsIndex: meshIndex }));
      const ours = () => findClashes(device, meshes, matrices, { meshIndex, pairs, classify: false });
      const set = isKept ? keep(await createMeshSet(device, meshes)) : undefined;
      // Compiling could use up the time that a contender is given.
      await ours();
      const { ms, answers } = await inTurns({
        ours,
        kept: () => set && findClashes(device, set, matrices, { meshIndex, pairs, classify: false }),
        whole: () => wholeCall?.(),
        bvhcast: () => meshBvhClashes(meshes, matrices, { meshIndex, pairs }, BVH_TESTS.bvhcast),
        intersectsGeometry: () => meshBvhClashes(meshes, matrices, { meshIndex, pairs }, BVH_TESTS.intersectsGeometry),
      });
      checkWitnesses(answers.ours, { meshes, matrices, meshIndex });
      if (answers.whole) expectSame('findOverlappingMeshes', answers.whole, answers.ours.pairs);
      if (answers.kept) expectSame('a kept set', answers.kept.pairs, answers.ours.pairs);
      const found = new Set(pairKeys(answers.ours.pairs));
      for (const test of ['bvhcast', 'intersectsGeometry'] as const) {
        const lost = pairKeys(answers[test]).filter((key) => !found.has(key));
        if (lost.length > 0) fail(`${lost.length} of the intersections that ${test} finds are missing`);
      }
      return {
        ms: {
          ours: ms.ours,
          'three-mesh-bvh': Math.min(ms.bvhcast, ms.intersectsGeometry),
          ...(set && { 'kept set': ms.kept }),
          ...(wholeCall && { findOverlappingMeshes: ms.whole }),
        },
        facts: { candidates: pairs.length / 2, clashes: found.size },
      };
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
  return { meshes: [hillsMesh(triangles, side), ringMesh(1000)], matrices, meshIndex, isKept: false };
}

/** Nearly all its pairs touch, which is the most work for naming. */
function buildingBenchmark(count: number): Benchmark {
  return {
    name: `clashes building of ${count.toLocaleString('en')} parts`,
    async run({ device }) {
      const { meshes, matrices, meshIndex, faults } = building(count);
      const options = { ...BUILDING_RULES, meshIndex };
      const small = building(5000);
      // Compiling could use up the time that a contender is given.
      await findClashes(device, small.meshes, small.matrices, { ...options, meshIndex: small.meshIndex });
      const { ms, answers } = await inTurns({
        ours: () => findClashes(device, meshes, matrices, options),
        unnamed: () => findClashes(device, meshes, matrices, { ...options, classify: false }),
      });
      expectSame('classify: false', answers.unnamed.pairs, answers.ours.pairs);
      const [wrong] = wrongFaults(namedPairs(answers.ours), faults);
      if (wrong) fail(wrong);
      return { ms, facts: { clashes: answers.ours.kinds.length, faults: faults.length } };
    },
  };
}

export const CLASH_BENCHMARKS = [
  ...[5000, 50_000].map(buildingBenchmark),
  clashBenchmark('10,000 rings of 10,000 triangles', async () => rings(1e4, 1e4)),
  clashBenchmark('1,000 rings on 3 million triangles', async () => ringsOnHills(1e3, 3e6)),
];
