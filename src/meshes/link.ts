// Where a mesh set meets the passes that use it.
import { describe } from '../arguments/values.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { MeshSet } from './types.js';

/** A mesh's tree. `levels` has the number of nodes on each level, from the root down. */
export interface MeshShape {
  triangles: number;
  levels: number[];
  /** How many vertices a refit reads, if the host knows. */
  vertices?: number;
}

export interface KeptMesh extends MeshShape {
  firstQuad: number;
  nodeCount: number;
  identity: number;
  serial: number;
}

export interface MeshSetLink {
  pass: PassBuilder;
  /** By index, with a gap for each that is free. */
  meshes: (KeptMesh | undefined)[];
  /** Counts the refits and removals, after which a tree may be out of date. */
  changes: number;
}

export const meshSetLinks = /* @__PURE__ */ new WeakMap<object, MeshSetLink>();

export function linkOfMeshSet(device: GPUDevice, name: string, set: MeshSet): MeshSetLink {
  const link = meshSetLinks.get(set);
  if (!link) throw new TypeError(`${name} is ${describe(set)}; pass a set from createMeshSet().`);
  link.pass.checkAlive();
  if (link.pass.device !== device) throw new TypeError(`${name} belongs to another device; create both on one.`);
  return link;
}
