import foldSource from '../../shaders/fit/fold.kernel.wgsl';
import { FOLD, Partial } from '../../shaders/fit/moments.wgsl';
import { GROUP_WORDS } from '../../shaders/fit/slabs.wgsl';
import sweepSource from '../../shaders/fit/sweep.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { createMeshTables, MAX_RUNS_PER_MESH, type MeshCapacity } from './mesh-table.js';
import { bindVertices, type VertexInputs, type Vertices } from './vertex-source.js';

export interface SweepOptions extends MeshCapacity {
  /** The most vertices that any one mesh may have. */
  largestMesh: number;
  allSlabs: boolean;
  moments: boolean;
}

export type Sweep = ReturnType<typeof createSweep>;

/** The first pass over the vertices, which every fit starts with: slabs and, if wanted, moments. */
export function createSweep(pass: PassBuilder, options: SweepOptions) {
  const { maxMeshes, maxVertices, largestMesh, allSlabs, moments } = options;
  const { vertexRun, cooperative: COOPERATIVE, busyWorkgroup } = pass.tuning;
  const setting = `maxMeshes ${maxMeshes} with maxVertices ${maxVertices}`;
  // Besides the AABB there are a k-DOP's four other groups, or one for measuring a candidate.
  const slabOptions = { SLAB_GROUPS: allSlabs ? 5 : 2, COOPERATIVE };
  const slabBytes = 4 * GROUP_WORDS * slabOptions.SLAB_GROUPS;
  const slabs = pass.memory.storage('slabs', slabBytes * maxMeshes, setting);
  const maxRuns = Math.ceil(maxVertices / vertexRun) + maxMeshes + 1;
  const partials = moments ? pass.memory.storage('partial moments', Partial.bytes * maxRuns, setting) : null;
  const tables = createMeshTables(pass, options);
  const fold = pass.kernel(foldSource, { COOPERATIVE });
  // Folds go on until one thread can merge what is left of a mesh.
  const mostRuns = Math.min(largestMesh / vertexRun, MAX_RUNS_PER_MESH);
  const foldSteps = moments ? [1, FOLD].filter((step) => mostRuns > 2 * FOLD * step) : [];

  function encode(commands: Commands, inputs: VertexInputs): Vertices {
    const table = tables.tableFor(commands, inputs.meshes, Boolean(inputs.indices));
    const vertices = bindVertices(pass, commands, inputs, table);
    const { binding: meshes, meshCount, runs } = table;
    const { format, positions, indices } = vertices;
    const sweep = pass.kernel(
      sweepSource,
      { ...slabOptions, ...vertices.options, DOP: allSlabs, MOMENTS: moments },
      busyWorkgroup,
    );
    commands.clear(slabs, 0, slabBytes * meshCount);
    commands.run(sweep, runs, {
      meshCount,
      meshes,
      format,
      positions,
      indices,
      maxima: slabs,
      partials,
      report: pass.report,
    });
    for (const step of foldSteps) commands.run(fold, runs, { meshCount, step, meshes, partials });
    return vertices;
  }

  return {
    encode,
    remember: tables.remember,
    slabs,
    slabOptions,
    partials,
    partialStep: FOLD ** foldSteps.length,
    setting,
  };
}
