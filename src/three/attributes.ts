import type { Vector3 } from 'three/webgpu';
import { isStorage, storedOf, type VertexAttribute } from './backend.js';

/** An item as a shader sees it when it asks for a vec3. `fromBufferAttribute` would read on into the next item. */
export function readPosition(attribute: VertexAttribute, index: number, target: Vector3): Vector3 {
  if (attribute.itemSize === 1) return target.setScalar(attribute.getX(index));
  return target.set(attribute.getX(index), attribute.getY(index), attribute.itemSize > 2 ? attribute.getZ(index) : 0);
}

/** Whether an attribute has no array, or one that a compute shader may have left behind. */
export function isOnlyOnGpu(attribute: VertexAttribute): boolean {
  return !storedOf(attribute).array || isStorage(storedOf(attribute));
}
