import { Box3, Matrix4, type Object3D, Sphere, Vector3 } from 'three/webgpu';
import { collectParts, type Part } from 'webgpu-broadphase/three';

export interface Model {
  root: Object3D;
  /** The object of the file that a mesh belongs to. Loaders split one by material, or into faces, lines and points. */
  partOf?: (mesh: Object3D) => Object3D;
}

/** A sphere to aim a camera at. `Box3.setFromObject` would count unused vertices, and miss morphed lines and points. */
export function sphereAround({ root, partOf }: Model): Sphere {
  const { parts, meshes, boundsIndex, matrices } = collectParts(root, { partOf });
  const localBoxes = meshes.map((mesh) => new Box3().setFromArray(mesh));
  const [box, matrix, point] = [new Box3(), new Matrix4(), new Vector3()];
  for (const [id, { instance }] of parts.entries()) {
    const mesh = boundsIndex[id];
    matrix.fromArray(matrices, 16 * id);
    if (instance === undefined) {
      for (let at = 0; at < meshes[mesh].length; at += 3)
        box.expandByPoint(point.fromArray(meshes[mesh], at).applyMatrix4(matrix));
    } else {
      // Instances can be too many to visit each one's vertices.
      box.union(localBoxes[mesh].clone().applyMatrix4(matrix));
    }
  }
  return box.getBoundingSphere(new Sphere());
}

export function nameOf({ object, instance }: Part, id: number): string {
  // The glTF loader tidies names, and keeps the file's own in userData.
  const name: string = object.userData.name || object.name || `object ${id}`;
  return instance === undefined ? name : `${name}[${instance}]`;
}
