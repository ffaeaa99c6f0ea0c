// What a user can say of one object, and the checks of it.
import * as TSL from 'three/tsl';
import type { BufferAttribute, Mesh, Node, WebGPURenderer } from 'three/webgpu';
import { checkDistance, describe } from '../checks/values.js';
import type { Items } from '../engines/job.js';
import { AttributeType, insidesOf, isStorage, itemsOf } from './backend.js';
import { attributeOf, itemSizeOf } from './bridge.js';
import { checkLevels, type Level } from './levels.js';

export interface ObjectOptions {
  /** The farthest that the object's own material moves any vertex, whether before or after the instance's matrix. */
  maxDisplacement?: number;
  /** Smaller instances are not drawn. A size is the share of the view's height that an instance's bounding sphere fills. */
  minSize?: number;
  /** Coarser geometries for smaller instances. */
  levels?: readonly Level[];
  /** For instances that a shader places: where each is, in the object's space. A node may read `instanceIndex`. */
  centers?: BufferAttribute | Node;
  /** With `centers`: how far any vertex is from its centre, or `'w'` if each centre's fourth component says. */
  radius?: number | 'w';
  /** Instead of `centers`: the matrix with which the shader places each copy of the geometry. */
  matrices?: BufferAttribute | Node;
}

/** Gives the items of the first `count` instances. `frame` changes when they may have. A string says why there are none. */
type ItemSource = (count: number, frame: number) => Items | string;

export interface Settings {
  maxDisplacement: number | undefined;
  minSize: number;
  levels: Level[];
  /** Where the user says that the instances are. */
  stated?: { items: ItemSource; radius?: number | 'w'; free?(): void };
}

export function checkSizes({ maxDisplacement, minSize = 0 }: ObjectOptions): Settings {
  checkDistance('maxDisplacement', maxDisplacement);
  checkDistance('minSize', minSize);
  return { maxDisplacement, minSize, levels: [] };
}

export function checkSettings(renderer: WebGPURenderer, mesh: Mesh, options: ObjectOptions): Settings {
  const { centers, radius, matrices } = options;
  const settings = { ...checkSizes(options), levels: checkLevels(mesh, options.levels ?? []) };
  if (!centers && !matrices && radius === undefined) return settings;
  if (centers ? matrices || radius === undefined : radius !== undefined)
    throw new TypeError('Pass centers with a radius, or else matrices alone.');
  if ('isBatchedMesh' in mesh) throw new TypeError('A BatchedMesh has its own matrices; pass no centers or matrices.');
  if (radius !== 'w') checkDistance('radius', radius);
  const source = matrices
    ? sourceOf(renderer, 'matrices', matrices, [16])
    : sourceOf(renderer, 'centers', centers, radius === 'w' ? [4] : [3, 4]);
  return { ...settings, stated: { ...source, radius } };
}

function sourceOf(
  renderer: WebGPURenderer,
  name: string,
  given: BufferAttribute | Node | undefined,
  itemSizes: number[],
) {
  const attribute = attributeOf(given);
  if (!attribute) {
    if (!(given as Node)?.isNode)
      throw new TypeError(`${name} is ${describe(given)}; pass a node or a buffer attribute.`);
    return evaluated(renderer, given as Node, itemSizes);
  }
  const itemSize = itemSizeOf(renderer, attribute);
  if (!(attribute.array instanceof Float32Array) || !itemSizes.includes(itemSize)) {
    const found = `${itemSize} numbers of a ${attribute.array.constructor.name}`;
    throw new TypeError(`${name} has ${found} for each instance; pass ${itemSizes.join(' or ')} of a Float32Array.`);
  }
  const items: ItemSource = () => {
    // The draw itself may not use the attribute.
    insidesOf(renderer)._geometries.updateAttribute(
      attribute,
      isStorage(attribute) ? AttributeType.STORAGE : AttributeType.VERTEX,
    );
    return itemsOf(renderer, attribute);
  };
  return { items };
}

/** Works a node out for each instance with a compute shader, once a frame. */
function evaluated(renderer: WebGPURenderer, node: Node, itemSizes: number[]) {
  let made: ReturnType<typeof make> | undefined;
  let fault: string | undefined;

  function make(capacity: number) {
    const results = TSL.instancedArray(capacity, (itemSizes[0] === 16 ? 'mat4' : 'vec4') as 'vec4');
    const evaluate = TSL.Fn((builder) => {
      // A node has no type until it is built.
      const type = node.getNodeType(builder);
      const found = { vec3: 3, vec4: 4, mat4: 16 }[type] ?? 0;
      if (!itemSizes.includes(found))
        fault = `the node that says where its instances are is a ${type}. Pass one of ${itemSizes.join(' or ')} floats.`;
      else results.element(TSL.instanceIndex).assign(node as never);
    });
    return {
      capacity,
      attribute: results.value as BufferAttribute,
      kernel: evaluate().compute(capacity),
      frame: Number.NaN,
    };
  }

  function free(): void {
    made?.kernel.dispose();
    made?.attribute.dispose();
  }

  const items: ItemSource = (count, frame) => {
    if (!made || made.capacity < count) {
      free();
      made = make(Math.max(count, 2 * (made?.capacity ?? 0)));
    }
    if (made.frame !== frame) renderer.compute(made.kernel);
    made.frame = frame;
    return fault ?? itemsOf(renderer, made.attribute);
  };
  return { items, free };
}
