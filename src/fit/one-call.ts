import { checkFitElements, type ElementOptions, invalidElement } from '../arguments/elements.js';
import {
  checkFitOptions,
  checkMeshes,
  checkMomentsOptions,
  type FitOptions,
  invalidVertex,
  overflowingFit,
} from '../arguments/fit.js';
import type { Elements } from '../arguments/labels.js';
import { SECOND_SET } from '../constants.js';
import { checkDevice, checkLimit } from '../gpu/device.js';
import { type OneCallPass, oneCall } from '../gpu/one-call.js';
import type { PassOptions } from '../gpu/pass.js';
import type { TuningOptions } from '../gpu/tuning.js';
import type { Volumes } from '../kinds/kinds.js';
import { createElementFitter } from './element-fitter.js';
import { createFitterFor } from './fitter.js';
import { joinMeshes } from './join.js';
import type { MeshCapacity } from './mesh-table.js';
import { createMomentsPass } from './moments.js';
import type { VertexInputs } from './vertex-source.js';

/** One volume for each mesh of packed xyz positions. It holds every vertex, with no tolerance. */
export async function fitBounds(
  device: GPUDevice,
  meshes: readonly Float32Array[],
  options: FitOptions,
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
  options: TuningOptions = {},
): Promise<Float32Array> {
  checkDevice(device);
  checkMomentsOptions(options);
  const { tuning } = options;
  return (await runOnMeshes(device, meshes, (sizes, inputs) => createMomentsPass(device, { ...sizes, tuning }, inputs)))
    .moments;
}

function runOnMeshes<T extends { invalid: number }>(
  device: GPUDevice,
  meshes: readonly Float32Array[],
  create: (sizes: MeshCapacity & PassOptions, inputs: VertexInputs) => Promise<OneCallPass<VertexInputs, T>>,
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
    async (inputs, run) =>
      run(await create({ maxMeshes: ranges.length, maxVertices, maxEncodes: 1 }, inputs), inputs, refuse),
  );
}

/** One volume for each vertex, edge or triangle of a mesh of packed xyz positions. */
export async function fitElements(
  device: GPUDevice,
  positions: Float32Array,
  elements: Elements,
  options: ElementOptions,
): Promise<Volumes> {
  checkDevice(device);
  const { kind, count, vertexCount } = checkFitElements(positions, elements, options);
  const { volumes } = await oneCall(
    device,
    'fitElements',
    (upload) => ({
      count,
      vertexCount,
      positions: upload('positions', positions),
      nextPositions: options.nextPositions && upload('nextPositions', options.nextPositions),
      elements: { indices: upload('elements.indices', elements.indices), corners: elements.corners },
    }),
    async (inputs, run) =>
      run(
        await createElementFitter(device, { kind, maxElements: count, maxEncodes: 1, tuning: options.tuning }),
        inputs,
        invalidElement,
      ),
  );
  return volumes;
}
