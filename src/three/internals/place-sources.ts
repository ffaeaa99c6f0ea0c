// Reads the buffer or node with which a user says where instances are.
import * as TSL from 'three/tsl';
import type { BufferAttribute, ComputeNode, Mesh, Node, NodeBuilder, WebGPURenderer } from 'three/webgpu';
import { describe } from '../../arguments/values.js';
import type { Items } from '../../engines/uploads/contents.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { attributeOf, isPerInstance, isStorage, storedOf, type VertexAttribute } from '../attributes.js';
import { AttributeType, insidesOf, itemSizeOf, itemsOf } from './backend.js';

/** It holds nothing on the GPU until `items` is called, nor after `free`. */
export interface PlaceSource {
  /** For the first `count` instances. A string says why there are none, with the remedy. */
  items(uploads: Uploads, count: number): Items | string;
  /** What fills the items. It must run just before the pass that needs them is submitted. */
  kernel?(): ComputeNode | undefined;
  free?(): void;
}

/** Nodes whose value depends on what is being drawn, which a compute shader cannot know. */
const PER_DRAW_NODES = /^(Attribute|BufferAttribute|ReferenceBufferAttribute|VertexColor|Range)Node$/;
const NEEDS_A_DRAW =
  'the node that says where its instances are computes with an attribute, range(), or the object, material or camera, which a compute shader lacks. Pass a buffer or an attribute as it is, or a node of buffers, uniforms and instanceIndex.';

/** An attribute that a node reads as it is, and how many of its numbers. Some nodes have theirs only once they are built. */
interface Reading {
  attribute(): VertexAttribute | undefined;
  itemSize?: number;
}

function readingOf(given: unknown, mesh: Mesh): Reading | undefined {
  if (typeof given !== 'object' || !given) return undefined;
  const own = given as Record<string, unknown>;
  const { type, node, nodes, components, indexNode } = own;
  if (own.isInterleavedBufferAttribute || own.isBufferAttribute) return { attribute: () => given as VertexAttribute };
  if (own.isStorageArrayElementNode) return indexNode === TSL.instanceIndex ? readingOf(node, mesh) : undefined;
  if (type === 'BufferAttributeNode')
    return { attribute: () => (own.attribute as VertexAttribute | null) ?? undefined };
  if (type === 'AttributeNode') {
    const name = (given as { getAttributeName(): string }).getAttributeName();
    const perInstance = (found?: VertexAttribute) => (found && isPerInstance(storedOf(found)) ? found : undefined);
    return { attribute: () => perInstance(mesh.geometry.attributes[name]) };
  }
  if (attributeOf(given)) return readingOf(attributeOf(given), mesh);
  const inner = readingOf(type === 'JoinNode' ? (nodes as unknown[])[0] : node, mesh);
  if (type === 'VarNode' && own.intent) return inner;
  if (components === 'xyz' || own.convertTo === 'vec3') return inner && { ...inner, itemSize: 3 };
  // So TSL reads an attribute of 16 numbers.
  const isColumn = (column: Record<string, unknown>, k: number) =>
    column.value === (nodes as (typeof column)[])[0].value &&
    column.bufferStride === 16 &&
    column.bufferOffset === 4 * k;
  return inner && type === 'JoinNode' && (nodes as unknown[]).length === 4 && (nodes as []).every(isColumn)
    ? { ...inner, itemSize: 16 }
    : undefined;
}

/** `name` is the option that gave it, and `itemSizes` the numbers of floats that an instance may have. */
export function placeSourceOf(
  renderer: WebGPURenderer,
  mesh: Mesh,
  name: string,
  given: unknown,
  itemSizes: number[],
): PlaceSource {
  const reading = readingOf(given, mesh);
  if (!reading) {
    if (!(given as Node)?.isNode)
      throw new TypeError(`${name} is ${describe(given)}; pass a node or a buffer attribute.`);
    return computedSource(renderer, given as Node, itemSizes);
  }

  function faultIn(attribute: VertexAttribute): string | undefined {
    const own = 'data' in attribute ? attribute.itemSize : itemSizeOf(renderer, attribute);
    const itemSize = reading?.itemSize === 3 ? Math.min(own, 3) : (reading?.itemSize ?? own);
    if (attribute.array instanceof Float32Array && itemSizes.includes(itemSize)) return undefined;
    const found = `${itemSize} numbers of a ${attribute.array.constructor.name}`;
    return `${name} has ${found} for each instance; pass ${itemSizes.join(' or ')} of a Float32Array.`;
  }

  const first = reading.attribute();
  if (first && faultIn(first)) throw new TypeError(faultIn(first));
  return {
    items(uploads) {
      const attribute = reading.attribute();
      if (!attribute)
        return `its ${name} reads an attribute that it does not have for each instance. Give it an InstancedBufferAttribute.`;
      const fault = attribute === first ? undefined : faultIn(attribute);
      if (fault) return `its ${fault}`;
      const stored = storedOf(attribute);
      // The draw itself may not use the attribute.
      insidesOf(renderer)._geometries.updateAttribute(
        attribute,
        isStorage(stored) ? AttributeType.STORAGE : AttributeType.VERTEX,
      );
      return itemsOf(renderer, uploads, stored, 'data' in attribute ? attribute.offset : 0);
    },
  };
}

/** Works a node out for each instance with a compute shader. */
function computedSource(renderer: WebGPURenderer, node: Node, itemSizes: number[]): PlaceSource {
  let made: { capacity: number; attribute: BufferAttribute; kernel: ComputeNode } | undefined;
  let fault: string | undefined;

  function make(capacity: number): void {
    const results = TSL.instancedArray(capacity, (itemSizes[0] === 16 ? 'mat4' : 'vec4') as 'vec4');
    let used: Node[] = [];
    const kernel = TSL.Fn((builder: NodeBuilder) => {
      used = Reflect.get(builder, 'nodes');
      // A node has no type until it is built.
      const type = node.getNodeType(builder);
      if (itemSizes.includes({ vec3: 3, vec4: 4, mat4: 16 }[type] ?? 0))
        results.element(TSL.instanceIndex).assign(node as never);
      else
        fault = `the node that says where its instances are is a ${type}. Pass one of ${itemSizes.join(' or ')} floats.`;
    })().compute(capacity);
    try {
      insidesOf(renderer)._nodes.getForCompute(kernel);
      if ([...used].some((each) => each !== Reflect.get(kernel, 'countNode') && dependsOnDraw(each)))
        fault = NEEDS_A_DRAW;
    } catch {
      fault = NEEDS_A_DRAW;
    }
    if (fault) return;
    made = { capacity, attribute: results.value as BufferAttribute, kernel };
    insidesOf(renderer)._attributes.update(made.attribute, AttributeType.STORAGE);
  }

  function free(): void {
    made?.kernel.dispose();
    made?.attribute.dispose();
    made = undefined;
  }

  return {
    items(uploads, count) {
      const capacity = made?.capacity ?? 0;
      if (!fault && capacity < count) {
        free();
        make(Math.max(count, 2 * capacity));
      }
      return made ? itemsOf(renderer, uploads, made.attribute) : (fault as string);
    },
    kernel: () => made?.kernel,
    free,
  };
}

function dependsOnDraw(node: Node): boolean {
  const followsObject = node.getUpdateType() === 'object' && !('isUniformGroup' in node);
  return followsObject || PER_DRAW_NODES.test(node.type) || /^camera/.test(Reflect.get(node, 'name') ?? '');
}
