// The arguments of findClashes and their checks, shared with the CPU reference.

import { FREE_SLOT } from '../constants.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { invalidVertex } from './fit.js';
import { checkData, checkOptions, type Keys, type NearMisses } from './keys.js';
import { MARGIN_HINTS } from './pairs.js';
import { invalidTransform, isValidMatrix } from './transform.js';
import { checkArray, checkDistance, checkList, checkPerItem, describe } from './values.js';

export interface TriangleMesh {
  /** Packed xyz. */
  positions: Float32Array;
  /** Three for each triangle; by default the vertices in turn. Repeat one to make a segment or a point. */
  indices?: Uint32Array;
}

export interface ClashOptions extends TuningOptions {
  /** The mesh of each matrix; `FREE_SLOT` for none. By default matrix i takes mesh i. */
  meshIndex?: Uint32Array;
  /** The pairs of parts to test, as flat i0 j0 i1 j1 ... By default, all. */
  pairs?: Uint32Array;
  /** Parts that come within this true distance clash too. */
  margin?: number;
}

export interface Clashes {
  /** The parts that clash, as flat i0 j0 i1 j1 ...: in the order of `options.pairs`, or else ascending with i < j. */
  pairs: Uint32Array;
  /** For each entry of `pairs`, the triangle of that part's mesh that shows the clash. */
  triangles: Uint32Array;
}

const KEYS: Keys<ClashOptions> = { meshIndex: 'object', pairs: 'object', margin: 'number', tuning: 'string' };
const MESH_NEAR_MISSES: NearMisses = { indices: ['object', 'index', 'indexes', 'faces', 'triangles', 'cells'] };

/** Up to here, a matrix can be scaled to suit a mesh without losing its own entries. */
export const LARGEST_COORDINATE = 2 ** 100;

export function triangleCountOf({ positions, indices }: TriangleMesh): number {
  return indices ? indices.length / 3 : positions.length / 9;
}

/** Where in `positions` a corner starts. Triangle t has the corners 3t to 3t + 2. */
export function placeOfCorner({ indices }: TriangleMesh, corner: number): number {
  return 3 * (indices ? indices[corner] : corner);
}

/** Returns the margin, and the mesh of each part. */
export function checkClashes(meshes: readonly TriangleMesh[], matrices: Float32Array, options: ClashOptions) {
  checkOptions('findClashes()', options, KEYS, { ...MARGIN_HINTS, boundsIndex: 'did you mean meshIndex?' });
  const margin = checkDistance('margin', options.margin);
  // Many meshes may index one large array of positions.
  const checked = new Set<Float32Array>();
  for (const [index, mesh] of checkList('meshes', meshes, '{ positions, indices? }').entries()) {
    checkLayout(`meshes[${index}]`, mesh);
    if (!checked.has(mesh.positions)) checkCoordinates(index, mesh.positions);
    checked.add(mesh.positions);
  }
  const count = checkArray('matrices', matrices, 'Float32Array', 16);
  checkPerItem('meshIndex', options.meshIndex, 1, count, 'matrices');
  if (!options.meshIndex && meshes.length !== count) {
    throw new RangeError(
      `matrices has ${count} matrices, but there are ${meshes.length} meshes; pass one for each, or a meshIndex.`,
    );
  }
  const meshIndex = options.meshIndex?.slice() ?? Uint32Array.from(meshes.keys());
  meshIndex.forEach((mesh, part) => {
    if (mesh === FREE_SLOT) return;
    if (mesh >= meshes.length) {
      throw new RangeError(
        `meshIndex[${part}] is ${mesh}, but there are ${meshes.length} meshes; use a lower index, or 0xffffffff for none.`,
      );
    }
    if (!isValidMatrix(matrices.subarray(16 * part, 16 * part + 16))) throw invalidTransform(part);
  });
  if (options.pairs !== undefined) checkCandidates(options.pairs, count);
  return { margin, meshIndex };
}

function checkLayout(name: string, mesh: TriangleMesh): void {
  if (!mesh?.positions) throw new TypeError(`${name} is ${describe(mesh)}; pass { positions, indices? }.`);
  checkData(name, mesh, MESH_NEAR_MISSES);
  const { positions, indices } = mesh;
  checkArray(`${name}.positions`, positions, 'Float32Array', indices === undefined ? 9 : 3);
  if (indices === undefined) return;
  checkArray(`${name}.indices`, indices, 'Uint32Array', 3);
  const vertices = positions.length / 3;
  for (let at = 0; at < indices.length; at++) {
    if (indices[at] < vertices) continue;
    throw new RangeError(
      `${name}.indices[${at}] is ${indices[at]}, but the mesh has ${vertices} vertices; use a lower index.`,
    );
  }
}

function checkCoordinates(mesh: number, positions: Float32Array): void {
  for (let at = 0; at < positions.length; at++) {
    if (Math.abs(positions[at]) <= LARGEST_COORDINATE) continue;
    const vertex = Math.floor(at / 3);
    if (!Number.isFinite(positions[at])) throw invalidVertex(mesh, vertex);
    throw new RangeError(
      `meshes[${mesh}]: the vertex at index ${vertex} has a coordinate of ${positions[at]}, but the most is ${LARGEST_COORDINATE}; scale the mesh down.`,
    );
  }
}

function checkCandidates(pairs: Uint32Array, count: number): void {
  checkArray('pairs', pairs, 'Uint32Array', 2);
  pairs.forEach((part, at) => {
    if (part >= count)
      throw new RangeError(`pairs[${at}] is ${part}, but there are ${count} parts; use a lower index.`);
    if (at % 2 === 1 && part === pairs[at - 1])
      throw new RangeError(`pairs[${at - 1}] and pairs[${at}] are both ${part}; pair a part with another.`);
  });
}
