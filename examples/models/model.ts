import type { Object3D } from 'three/webgpu';
import type { Part } from 'webgpu-broadphase/three';

export interface Model {
  root: Object3D;
  /** The object of the file that a mesh belongs to. Loaders split one by material, or into faces, lines and points. */
  partOf?: (mesh: Object3D) => Object3D;
  /** A sentence on what was read only roughly, if that can lose a clash. */
  caveat?: string;
}

export function nameOf({ object, instance }: Part, id: number): string {
  // The glTF loader tidies names, and keeps the file's own in userData.
  const name: string = object.userData.name || object.name || `object ${id}`;
  return instance === undefined ? name : `${name}[${instance}]`;
}
