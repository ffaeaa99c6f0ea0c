// Questions about three.js's attributes that need no renderer.
import type {
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Vector3,
} from 'three/webgpu';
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

/** Whether three.js turns a vertex attribute's small integers into ones of 32 bits when it uploads them. */
export function isWidened(attribute: VertexAttribute): boolean {
  return !attribute.normalized && !('data' in attribute) && /nt(8|16)Array/.test(attribute.array.constructor.name);
}

/** How a vertex attribute is stored on the GPU, in words for a message. */
export function layoutOf(attribute: VertexAttribute | undefined): string {
  if (!attribute) return 'missing';
  const { name } = attribute.array.constructor;
  const type = isWidened(attribute) ? name.replace(/8|16/, '32') : name;
  const place = 'data' in attribute ? ` at ${attribute.offset} of ${attribute.data.stride}` : '';
  return `${attribute.itemSize} ${attribute.normalized ? 'normalized ' : ''}${type}${place}`;
}

export const indexFormatOf = ({ array }: BufferAttribute): GPUIndexFormat =>
  array instanceof Uint16Array ? 'uint16' : 'uint32';

/** The indices or vertices that three.js draws of a geometry, or of one of its groups. */
export function rangeOf({ drawRange, index, attributes }: BufferGeometry, group: BufferGeometry['groups'][0] | null) {
  const { start, count } = group ?? drawRange;
  const first = Math.max(drawRange.start, start, 0);
  const end = Math.min(drawRange.start + drawRange.count, start + count, (index ?? attributes.position).count);
  return { first: Math.trunc(first), count: Math.max(Math.trunc(end - first), 0) };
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
