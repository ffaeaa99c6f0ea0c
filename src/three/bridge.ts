// Between the passes and TSL. Nothing is copied: both sides use the same buffers.
// TSL is imported as a namespace, so that releases of three.js that lack some of it can still load this entry.
import * as TSL from 'three/tsl';
import {
  type BufferAttribute,
  IndirectStorageBufferAttribute,
  StorageBufferAttribute,
  type StorageBufferNode,
  type WebGPURenderer,
} from 'three/webgpu';
import { DrawIndexedArgs } from '../../shaders/lib/outputs.wgsl';
import { checkChoice, describe } from '../arguments/values.js';
import { hasPaths } from '../engines/probe.js';
import { checkSpan, type Span } from '../gpu/span.js';
import { INDIRECT } from '../gpu/usage.js';
import { attributeOf, isStorage, strideOf } from './attributes.js';
import { AttributeType, BRIDGE_MEMBERS, bufferOf, insidesOf, itemSizeOf } from './internals/backend.js';

/** A storage attribute, or a node over one, such as `instancedArray()` returns. */
export type Storage = BufferAttribute | { readonly value: unknown };

const ITEM_BYTES = { uint: 4, int: 4, float: 4, uvec2: 8, vec2: 8, uvec4: 16, vec4: 16, mat4: 64 };

export type ItemType = keyof typeof ITEM_BYTES;

function checkReady(renderer: WebGPURenderer): void {
  if (!renderer?.isWebGPURenderer || !insidesOf(renderer).backend.device)
    throw new TypeError('renderer is not a WebGPURenderer with a device; await deviceOf(renderer) first.');
  if (!hasPaths(renderer, BRIDGE_MEMBERS))
    throw new Error('This release of three.js keeps its buffers in an unknown way; use a newer webgpu-broadphase.');
}

/**
 * The GPU buffer behind a storage node or attribute, brought up to date, as a span with its real stride. A `vec3` takes
 * 16 bytes there, and its span is refused wherever four floats are wanted. Scalars give a span with no stride.
 */
export function spanOf(renderer: WebGPURenderer, source: Storage): Span {
  checkReady(renderer);
  const attribute = attributeOf(source);
  if (!attribute || !isStorage(attribute)) {
    throw new TypeError(
      `source is ${describe(source)}; pass a storage node, as from instancedArray(), or a storage attribute.`,
    );
  }
  insidesOf(renderer)._attributes.update(attribute, AttributeType.STORAGE);
  const buffer = bufferOf(renderer, attribute);
  const itemSize = itemSizeOf(renderer, attribute);
  if (itemSize === 1) return { buffer };
  return { buffer, stride: strideOf(attribute), ...(itemSize === 3 && { kind: 'point' }) };
}

/** Makes three.js take a buffer for the attribute's own. */
function backedBy<T extends BufferAttribute>(renderer: WebGPURenderer, attribute: T, buffer: GPUBuffer): T {
  insidesOf(renderer).backend.get(attribute).buffer = buffer;
  return attribute;
}

/** A read-only storage node over a span, such as a pass's output. `element(i)` is the `i`th value of that type from the span's offset on. */
export function nodeOf<Type extends ItemType>(
  renderer: WebGPURenderer,
  span: Span,
  type: Type,
): StorageBufferNode<Type> {
  checkReady(renderer);
  const bytes = ITEM_BYTES[checkChoice('type', type, Object.keys(ITEM_BYTES) as Type[])];
  const { buffer, offset } = checkSpan('span', { ...span, stride: bytes, kind: undefined } as Span, bytes, bytes);
  const Values = type.startsWith('u') ? Uint32Array : type === 'int' ? Int32Array : Float32Array;
  const attribute = backedBy(renderer, new StorageBufferAttribute(new Values(bytes / 4), bytes / 4), buffer);
  const node = TSL.storage(attribute, type as 'uint').toReadOnly();
  if (offset > 0) {
    const element = node.element.bind(node);
    node.element = (index) => element(TSL.uint(index as number).add(offset / bytes));
  }
  return node as unknown as StorageBufferNode<Type>;
}

/** For `geometry.setIndirect(attribute, span.offset)`, or as the size of a `renderer.compute()` if the offset is 0. */
export function indirectOf(renderer: WebGPURenderer, span: Span): IndirectStorageBufferAttribute {
  checkReady(renderer);
  const { buffer } = checkSpan('span', span, 4);
  if (!(buffer.usage & INDIRECT))
    throw new TypeError("span.buffer lacks the INDIRECT usage; pass a pass's dispatchArgs or drawArgs.");
  const { words } = DrawIndexedArgs;
  return backedBy(renderer, new IndirectStorageBufferAttribute(new Uint32Array(words), words), buffer);
}
