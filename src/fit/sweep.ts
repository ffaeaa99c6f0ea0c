import foldSource from '../../shaders/fit/fold.wgsl';
import sweepSource from '../../shaders/fit/sweep.wgsl';
import { SECOND_SET } from '../core/constants.js';
import type { Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import { bindVertices, MESH_WORDS, type MeshCapacity, type VertexInputs, vertexKernel } from './vertex-source.js';

const FOLD = 32;
const PARTIAL_BYTES = 64;

export interface SweepOptions extends MeshCapacity {
  /** The k of a k-DOP, or 0. */
  dop: number;
  moments: boolean;
  maxPoints: number;
}

/** The first pass over the vertices, which every fit starts with: slabs and, if wanted, moments. */
export function createSweep(shop: Workshop, options: SweepOptions) {
  const { maxMeshes, maxVertices, dop, moments, maxPoints } = options;
  const { vertexRun, cooperative } = shop.shape;
  const setting = `maxMeshes ${maxMeshes} with maxVertices ${maxVertices}`;
  const defines = { FOLD, SECOND_SET, DOP: dop, MOMENTS: moments, SLAB_GROUPS: dop ? 5 : 2, COOPERATIVE: cooperative };
  const slabBytes = 24 * defines.SLAB_GROUPS;
  const slabs = shop.memory.storage('slabs', slabBytes * maxMeshes, setting);
  const maxRuns = Math.ceil(maxVertices / vertexRun) + maxMeshes + 1;
  const partials = moments ? shop.memory.storage('partial moments', PARTIAL_BYTES * maxRuns, setting) : null;
  const sweep = vertexKernel(shop, 'fit sweep', sweepSource, defines);
  const fold = moments && shop.kernel('fit fold', foldSource, defines);

  /** Returns the arguments that the later kernels of the fit share. */
  function encode(commands: Commands, inputs: VertexInputs) {
    const args = {
      ...bindVertices(shop.device, commands, inputs, options, { vertexRun, maxPoints }),
      slabs,
      partials,
      report: shop.report,
    };
    commands.clear(slabs, 0, slabBytes * args.meshCount);
    commands.run(sweep(args), args.runs, args);
    if (fold) for (const step of [1, FOLD]) commands.run(fold, args.runs, { ...args, step });
    return args;
  }

  return { encode, defines, setting, dispatches: 3, uploads: [4 * MESH_WORDS * (maxMeshes + 1)] };
}

export type Sweep = ReturnType<typeof createSweep>;
export type SweepArguments = ReturnType<Sweep['encode']>;
