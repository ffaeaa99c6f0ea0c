// How much room meshes take in a set. shaders/meshes/set.wgsl says what is where.
import { FACE_QUADS, MOMENT_QUADS, NODE_QUADS, TABLE_QUAD } from '../../shaders/meshes/set.wgsl';
import { roundUp } from '../gpu/device.js';
import { QUAD_BYTES } from '../tree/buffer.js';

export const FACE_BYTES = QUAD_BYTES * FACE_QUADS;

/** What a set takes besides its meshes. */
export const SET_SPARE_BYTES = QUAD_BYTES * (TABLE_QUAD + NODE_QUADS);

/** Every node but a lone root has four children, so there are three leaves or more for each. */
export function mostNodesOver(triangles: number): number {
  return Math.ceil(triangles / 3);
}

/** In whole nodes, so that none straddles a cache line. */
export function quadsOfMesh(triangles: number, nodes: number): number {
  return roundUp((NODE_QUADS + MOMENT_QUADS) * nodes + FACE_QUADS * triangles, NODE_QUADS);
}

/** The most that a mesh can take, with its entry in the table. */
export function mostBytesOfMesh(triangles: number): number {
  return QUAD_BYTES * (quadsOfMesh(triangles, mostNodesOver(triangles)) + 1);
}

/** The quad at which the meshes start, after a table of so many. */
export function quadAfterTable(entries: number): number {
  return roundUp(TABLE_QUAD + entries, NODE_QUADS);
}
