// Reads the buffer or node with which a user says where instances are.
import * as TSL from 'three/tsl';
import type { BufferAttribute, ComputeNode, Node, NodeBuilder, WebGPURenderer } from 'three/webgpu';
import { describe } from '../../arguments/values.js';
import type { Items } from '../../engines/job.js';
import { attributeOf, isStorage, storedOf, type VertexAttribute } from '../attributes.js';
import { AttributeType, insidesOf, itemSizeOf, itemsOf } from '../backend.js';

export interface PlaceSource {
  /** For the first `count` instances. A string says why there are none, with the remedy. */
  items(count: number): Items | string;
  /** Fills the items, just before the pass that needs them is submitted. */
  refresh?(): void;
  free?(): void;
}

/** Nodes whose value depends on what is being drawn, which a compute shader cannot know. */
const PER_DRAW_NODES = /^(Attribute|BufferAttribute|ReferenceBufferAttribute|VertexColor|Range)Node$/;
const NEEDS_A_DRAW =
  'the node that says where its instances are uses an attribute, range(), or the object, material or camera, which a compute shader lacks. Pass a buffer, or a node of buffers, uniforms and instanceIndex.';

/** The attribute that a node only reads at the instance index, and whether it drops the fourth component. */
function attributeReadBy(given: unknown): { attribute?: VertexAttribute; isXyz: boolean } {
  const { node, components, indexNode, isStorageArrayElementNode, isInterleavedBufferAttribute } = (given ??
    {}) as Record<string, unknown>;
  if (components === 'xyz') return { ...attributeReadBy(node), isXyz: true };
  if (isStorageArrayElementNode)
    return { attribute: indexNode === TSL.instanceIndex ? attributeOf(node) : undefined, isXyz: false };
  return { attribute: isInterleavedBufferAttribute ? (given as VertexAttribute) : attributeOf(given), isXyz: false };
}

/** `name` is the option that gave it, and `itemSizes` the numbers of floats that an instance may have. */
export function placeSourceOf(
  renderer: WebGPURenderer,
  name: string,
  given: unknown,
  itemSizes: number[],
): PlaceSource {
  const { attribute, isXyz } = attributeReadBy(given);
  if (!attribute) {
    if (!(given as Node)?.isNode)
      throw new TypeError(`${name} is ${describe(given)}; pass a node or a buffer attribute.`);
    return computedSource(renderer, given as Node, itemSizes);
  }
  const itemSize = Math.min('data' in attribute ? attribute.itemSize : itemSizeOf(renderer, attribute), isXyz ? 3 : 16);
  if (!(attribute.array instanceof Float32Array) || !itemSizes.includes(itemSize)) {
    const found = `${itemSize} numbers of a ${attribute.array.constructor.name}`;
    throw new TypeError(`${name} has ${found} for each instance; pass ${itemSizes.join(' or ')} of a Float32Array.`);
  }
  const stored = storedOf(attribute);
  return {
    items() {
      // The draw itself may not use the attribute.
      insidesOf(renderer)._geometries.updateAttribute(
        attribute,
        isStorage(stored) ? AttributeType.STORAGE : AttributeType.VERTEX,
      );
      return { ...itemsOf(renderer, stored), offset: 'data' in attribute ? 4 * attribute.offset : 0 };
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
    items(count) {
      const capacity = made?.capacity ?? 0;
      if (!fault && capacity < count) {
        free();
        make(Math.max(count, 2 * capacity));
      }
      return made ? itemsOf(renderer, made.attribute) : (fault as string);
    },
    refresh: () => made && renderer.compute(made.kernel),
    free,
  };
}

function dependsOnDraw(node: Node): boolean {
  const followsObject = node.getUpdateType() === 'object' && !('isUniformGroup' in node);
  return followsObject || PER_DRAW_NODES.test(node.type) || /^camera/.test(Reflect.get(node, 'name') ?? '');
}
