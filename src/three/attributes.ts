// Questions about three.js's attributes that need no renderer.
import type { BufferAttribute, InterleavedBuffer, InterleavedBufferAttribute, Vector3 } from 'three/webgpu';
import { roundUp } from '../gpu/device.js';

/** What has a GPU buffer of its own. */
export type Attribute = BufferAttribute | InterleavedBuffer;
/** What a geometry has under a name. */
export type VertexAttribute = BufferAttribute | InterleavedBufferAttribute;

/** What holds an attribute's numbers: itself, or its interleaved buffer. */
export function storedOf(attribute: VertexAttribute): Attribute {
  return 'data' in attribute ? attribute.data : attribute;
}

export function isStorage(attribute: Attribute): boolean {
  return 'isStorageBufferAttribute' in attribute || 'isStorageInstancedBufferAttribute' in attribute;
}

export function isPerInstance(attribute: Attribute): boolean {
  return 'isInstancedBufferAttribute' in attribute || 'isInstancedInterleavedBuffer' in attribute;
}

/** The bytes from one item to the next on the GPU, where three.js pads them to whole words. */
export function strideOf(attribute: Attribute): number {
  const numbers = 'stride' in attribute ? attribute.stride : attribute.itemSize;
  return roundUp(numbers * attribute.array.BYTES_PER_ELEMENT, 4);
}

/** The attribute that is given, or that a node such as `instancedArray()` or `instancedBufferAttribute()` reads. */
export function attributeOf(given: unknown): BufferAttribute | undefined {
  const { value, attribute } = (given ?? {}) as Record<string, unknown>;
  return [given, attribute, value].find((each) => (each as BufferAttribute)?.isBufferAttribute) as BufferAttribute;
}

/** An item as a shader sees it when it asks for a vec3. `fromBufferAttribute` would read on into the next item. */
export function readPosition(attribute: VertexAttribute, index: number, target: Vector3): Vector3 {
  if (attribute.itemSize === 1) return target.setScalar(attribute.getX(index));
  return target.set(attribute.getX(index), attribute.getY(index), attribute.itemSize > 2 ? attribute.getZ(index) : 0);
}

/** Whether an attribute has no array, or one that a compute shader may have left behind. */
export function isOnlyOnGpu(attribute: VertexAttribute): boolean {
  return !storedOf(attribute).array || isStorage(storedOf(attribute));
}
