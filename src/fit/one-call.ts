import { checkFitOptions, checkMeshes, type FitOptions, invalidVertex, overflowingFit } from '../checks/arguments.js';
import { SECOND_SET } from '../constants.js';
import { checkDevice, checkLimit } from '../gpu/device.js';
import { oneCall, readValid } from '../gpu/one-call.js';
import type { Pass, PassOptions } from '../gpu/pass.js';
import type { TuningOptions } from '../gpu/tuning.js';
import type { Volumes } from '../kinds/kinds.js';
import { createFitterFor } from './fitter.js';
import { joinMeshes } from './join.js';
import type { MeshCapacity } from './mesh-table.js';
import { createMomentsPass } from './moments.js';
import type { VertexInputs } from './vertex-source.js';

/** One volume for each mesh of packed xyz positions. It holds every vertex, with no tolerance. */
export async function fitBounds(
  device: GPUDevice,
  meshes: readonly Float32Array[],
  options: FitOptions & TuningOptions,
): Promise<Volumes> {
  checkDevice(device);
  const fit = checkFitOptions(options);
  const results = await runOnMeshes(device, meshes, (sizes, inputs) =>
    createFitterFor(device, { ...fit, ...sizes, tuning: options.tuning }, inputs),
  );
  return results.volumes;
}

/** Nine floats for each mesh: the mean xyz, then the covariance xx xy xz yy yz zz, divided by n. Zeros if it is empty. */
export async function computeMoments(
  device: GPUDevice,
  meshes: readonly Float32Array[],
  { tuning }: TuningOptions = {},
): Promise<Float32Array> {
  checkDevice(device);
  return (await runOnMeshes(device, meshes, (sizes, inputs) => createMomentsPass(device, { ...sizes, tuning }, inputs)))
    .moments;
}

interface MeshPass<T> extends Pass {
  encode(encoder: GPUCommandEncoder, inputs: VertexInputs): void;
  read(): Promise<T>;
}

function runOnMeshes<T extends { invalid: number }>(
  device: GPUDevice,
  meshes: readonly Float32Array[],
  create: (sizes: MeshCapacity & PassOptions, inputs: VertexInputs) => Promise<MeshPass<T>>,
): Promise<T> {
  const maxVertices = checkMeshes(meshes).reduce((sum, count) => sum + count, 0);
  checkLimit(device, 12 * maxVertices, `meshes, with ${maxVertices} vertices,`);
  const { data, ranges } = joinMeshes(meshes);

  function refuse(index: number): Error {
    if (index >= SECOND_SET) return overflowingFit(index - SECOND_SET);
    const mesh = ranges.findIndex(({ first, count }) => index < first + count);
    return invalidVertex(mesh, index - ranges[mesh].first);
  }

  return oneCall(
    device,
    'fit',
    (upload) => ({ positions: upload('meshes', data), meshes: ranges }),
    (inputs, run) =>
      run(
        create({ maxMeshes: ranges.length, maxVertices, maxEncodes: 1 }, inputs),
        (pass, encoder) => pass.encode(encoder, inputs),
        (pass) => readValid(pass, refuse),
      ),
  );
}
