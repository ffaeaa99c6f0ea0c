// Questions about three.js's objects. They go by flags and not by classes, as its renderer does.
import type { BatchedMesh, InstancedMesh, Material, Mesh, Object3D, SkinnedMesh } from 'three/webgpu';

/** An object's one material, or those of its list, which may have gaps. */
export function materialsOf({ material }: Mesh): Material[] {
  return [material].flat().filter(Boolean);
}

export function isInstanced(object: Mesh): object is InstancedMesh {
  const { isInstancedMesh, instanceMatrix } = object as InstancedMesh;
  return Boolean(isInstancedMesh && instanceMatrix);
}

export function isBatched(object: Mesh): object is BatchedMesh {
  return Boolean((object as BatchedMesh).isBatchedMesh);
}

export function isSkinned(mesh: Mesh): mesh is SkinnedMesh {
  const { isSkinnedMesh, skeleton, geometry } = mesh as SkinnedMesh;
  return Boolean(isSkinnedMesh && skeleton && geometry.attributes.skinIndex && geometry.attributes.skinWeight);
}

export function isMorphed({ geometry }: Mesh): boolean {
  return Boolean(geometry.morphAttributes.position?.length);
}

export function isPosed(mesh: Mesh): boolean {
  return isMorphed(mesh) || isSkinned(mesh);
}

/** A Line2, LineSegments2 or Wireframe, of either renderer. */
export function isWideLine(mesh: Mesh): boolean {
  const { geometry } = mesh;
  const isLineMaterial = (each: Material) => 'isLine2NodeMaterial' in each || 'isLineMaterial' in each;
  return (
    geometry.hasAttribute('instanceStart') &&
    geometry.hasAttribute('instanceEnd') &&
    materialsOf(mesh).some(isLineMaterial)
  );
}

/** Whether three.js may draw more than one copy of an object. A wide line's copies are its segments. */
export function hasInstances(object: Object3D): object is Mesh {
  const { isInstancedMesh, count, geometry } = object as InstancedMesh;
  if (isInstancedMesh || count > 1) return true;
  if ((object as BatchedMesh).isBatchedMesh) return 'position' in geometry.attributes;
  return geometry !== undefined && 'isInstancedBufferGeometry' in geometry && !isWideLine(object as Mesh);
}

export function isWithin(object: Object3D, root: Object3D): boolean {
  for (let above: Object3D | null = object; above; above = above.parent) if (above === root) return true;
  return false;
}

export function isInBundle(object: Object3D | null): boolean {
  return object !== null && ('isBundleGroup' in object || isInBundle(object.parent));
}
