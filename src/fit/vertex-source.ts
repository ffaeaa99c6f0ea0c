import { checkChoice, checkInteger, checkList, checkWithin } from '../core/check.js';
import type { Defines, ShaderSource } from '../core/compose.js';
import type { Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import { bindSpan, checkSpan, roomIn, type Span } from '../gpu/span.js';

const FORMATS = {
  float32: { componentBytes: 4, isFloat: true },
  float16: { componentBytes: 2, isFloat: true },
  uint8: { componentBytes: 1 },
  sint8: { componentBytes: 1, isSigned: true },
  unorm8: { componentBytes: 1, normalisedOne: 255 },
  snorm8: { componentBytes: 1, isSigned: true, normalisedOne: 127 },
  uint16: { componentBytes: 2 },
  sint16: { componentBytes: 2, isSigned: true },
  unorm16: { componentBytes: 2, normalisedOne: 65535 },
  snorm16: { componentBytes: 2, isSigned: true, normalisedOne: 32767 },
};

/** The type of each of a position's three components. */
export type PositionFormat = keyof typeof FORMATS;

export interface MeshRange {
  /** The first vertex or, with `indices`, the first index. */
  first: number;
  count: number;
  /** Added to each index, as in `drawIndexed`. */
  baseVertex?: number;
}

export interface VertexInputs {
  /** Offset and stride need only be multiples of a component's size. The default stride is three components. */
  positions: Span;
  /** The default is `'float32'`. */
  format?: PositionFormat;
  /** With this, each mesh is a range of indices, and only the vertices that it draws count. */
  indices?: Span;
  /** Required with `indices`. */
  indexFormat?: 'uint16' | 'uint32';
  /** With `indices`, how many vertices there are. The default is as many as `positions` has room for. */
  vertexCount?: number;
  meshes: readonly MeshRange[];
}

export interface MeshCapacity {
  maxMeshes: number;
  /** The most that the meshes' counts may add up to in one encode. */
  maxVertices: number;
}

/** How the work is cut up: vertices in a run, and points that a mesh's search may collect. */
export interface Division {
  vertexRun: number;
  maxPoints: number;
}

export const MESH_WORDS = 5;
// Two folds and a short loop merge this many partial sums, and a probe's bid has room for the number.
const MAX_RUNS_PER_MESH = 65535;

/** Checks the inputs of an encode, and returns the arguments of `vertices.wgsl` and `meshes.wgsl`. */
export function bindVertices(
  device: GPUDevice,
  commands: Commands,
  inputs: VertexInputs,
  capacity: MeshCapacity,
  division: Division,
) {
  const name = checkChoice('format', inputs.format ?? 'float32', Object.keys(FORMATS) as PositionFormat[]);
  const format = { isFloat: false, isSigned: false, normalisedOne: 0, ...FORMATS[name] };
  const vertexBytes = 3 * format.componentBytes;
  const { table, runs, end } = packMeshes(inputs, capacity, division);

  let indexBytes = 0;
  let vertexCount = end;
  if (inputs.indices) {
    indexBytes = checkChoice('indexFormat', inputs.indexFormat, ['uint16', 'uint32']) === 'uint16' ? 2 : 4;
    const room = roomIn(checkSpan('positions', inputs.positions, vertexBytes, format.componentBytes), vertexBytes);
    vertexCount = checkInteger('vertexCount', inputs.vertexCount ?? room);
  }
  const positions = bindSpan(device, 'positions', inputs.positions, vertexBytes, vertexCount, format.componentBytes);
  const indices = inputs.indices ? bindSpan(device, 'indices', inputs.indices, indexBytes, end, indexBytes) : null;
  return {
    ...format,
    ...{ positions, indices, vertexCount, indexBytes, runs },
    positionsOffset: positions?.skip ?? 0,
    positionsStride: positions?.stride ?? 0,
    indicesOffset: indices?.skip ?? 0,
    indicesStride: indices?.stride ?? 0,
    // WGSL's division is good to 2.5 units in the last place.
    decodeError: format.normalisedOne ? 2 ** -21 : 0,
    meshes: commands.upload(table),
    meshCount: inputs.meshes.length,
  };
}

function packMeshes({ meshes, indices }: VertexInputs, capacity: MeshCapacity, { vertexRun, maxPoints }: Division) {
  checkWithin('meshes.length', checkList('meshes', meshes, '{ first, count }').length, 'maxMeshes', capacity.maxMeshes);
  const table = new Uint32Array((meshes.length + 1) * MESH_WORDS);
  let [runs, points, total, end] = [0, 0, 0, 0];
  for (const [index, mesh] of meshes.entries()) {
    const first = checkInteger(`meshes[${index}].first`, mesh?.first);
    const count = checkInteger(`meshes[${index}].count`, mesh.count);
    const limit = indices ? 2 ** 31 - 1 : 0;
    const baseVertex = checkInteger(`meshes[${index}].baseVertex`, mesh.baseVertex ?? 0, -limit, limit);
    table.set([first, count, baseVertex, runs, points], index * MESH_WORDS);
    runs += Math.min(Math.ceil(count / vertexRun), MAX_RUNS_PER_MESH);
    points += Math.min(count, maxPoints);
    total += count;
    if (count > 0) end = Math.max(end, first + count);
  }
  table.set([0, 0, 0, runs, points], meshes.length * MESH_WORDS);
  checkWithin("The sum of the meshes' counts", total, 'maxVertices', capacity.maxVertices);
  return { table, runs, end };
}

/** Compiles both variants of a kernel that reads vertices, and returns the function that picks one. */
export function vertexKernel(shop: Workshop, name: string, source: ShaderSource, defines: Defines) {
  const [general, plain] = [false, true].map((PLAIN) =>
    shop.kernel(name, source, { ...defines, PLAIN, UNROLL: PLAIN ? 4 : 1 }, shop.shape.busyWorkgroup),
  );
  return (format: { componentBytes: number; indexBytes: number }) =>
    format.componentBytes === 4 && format.indexBytes === 0 ? plain : general;
}
