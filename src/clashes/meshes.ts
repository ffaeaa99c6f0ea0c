// What a search needs of its meshes, whether they came as arrays or as a kept set.
import type { KeptMesh } from '../meshes/link.js';
import type { Outline } from './outline.js';

/** A mesh's tree, or that of a run of a large one's triangles. */
export interface Section {
  /** The buffer of its set, and its index there. That is the same for all sections of a mesh. */
  set: GPUBuffer;
  index: number;
  firstTriangle: number;
  triangles: number;
  nodes: number;
}

export interface ClashMeshes {
  /** Of at least the meshes that some part uses. One with no triangles has none. */
  outlines(used: Set<number>): Promise<(Outline | undefined)[]>;
  /** Trees that have to be built get the quick, rough build if they have more than `mostToRefine` triangles in all. */
  sections(used: Set<number>, mostToRefine: number): Promise<Section[][]>;
  destroy(): void;
}

export const LABEL = 'findClashes';

export function sectionOf(set: GPUBuffer, index: number, { triangles, nodeCount }: KeptMesh): Section {
  return { set, index, firstTriangle: 0, triangles, nodes: nodeCount };
}
