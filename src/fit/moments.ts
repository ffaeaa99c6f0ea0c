import writeMomentsSource from '../../shaders/fit/write-moments.kernel.wgsl';
import { buildPass, type PassOptions } from '../gpu/pass.js';
import type { MeshCapacity } from './mesh-table.js';
import { createSweep } from './sweep.js';
import type { VertexInputs } from './vertex-source.js';

/** A mean and a covariance. */
const MOMENT_FLOATS = 9;

/** The pass behind `computeMoments`: the covariance fit's first steps, for one encode of `onlyInputs`. */
export function createMomentsPass(device: GPUDevice, options: PassOptions & MeshCapacity, onlyInputs: VertexInputs) {
  return buildPass(device, 'moments', options, (pass) => {
    const size = 4 * MOMENT_FLOATS * options.maxMeshes;
    const range = { buffer: pass.memory.storage('moments', size, `${options.maxMeshes} meshes`), size };
    const sweep = createSweep(pass, { ...options, largestMesh: options.maxVertices, allSlabs: false, moments: true });
    const { slabs, partials, partialStep } = sweep;
    const write = pass.kernel(writeMomentsSource, sweep.slabOptions);
    return {
      encode: pass.recorder(
        (commands, inputs: VertexInputs) => {
          const { binding: meshes, meshCount } = sweep.encode(commands, inputs).table;
          commands.run(write, meshCount, {
            partialStep,
            meshes,
            slabs,
            partials,
            output: range.buffer,
            report: pass.report,
          });
        },
        [onlyInputs],
      ),
      read: () =>
        pass.read([range], async ({ invalid }, take) => ({
          invalid,
          moments: new Float32Array((await take(range)).buffer),
        })),
    };
  });
}
