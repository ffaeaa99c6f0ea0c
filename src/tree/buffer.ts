import { FORK_QUADS } from '../../shaders/tree/forks.wgsl';
import { LABEL_QUADS } from '../../shaders/tree/labels.wgsl';
import { BUCKET, Leaf, QUADS_PER_BUCKET, TreeHeader } from '../../shaders/tree/layout.wgsl';
import { WORLD_QUADS } from '../../shaders/tree/worlds.wgsl';
import { BINDING_ALIGNMENT } from '../constants.js';
import { checkLimit, roundUp } from '../gpu/device.js';
import type { SpanArgument } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import { COPY_SRC, STORAGE } from '../gpu/usage.js';

/** One buffer, bound in parts. shaders/tree/layout.wgsl says what they hold. It stands until it is built again. */
export interface TreeBuffer {
  nodes: Required<GPUBufferBinding>;
  leaves: Required<GPUBufferBinding>;
  forks: Required<GPUBufferBinding>;
  volumes: Required<GPUBufferBinding>;
  /** Empty unless the tree is shared. */
  worlds: Required<GPUBufferBinding>;
  bucketRoom: number;
  /** A buffer of its own, which is made when it is first asked for. */
  labels(): GPUBuffer;
}

export const QUAD_BYTES = 16;

/** The copies of a shared tree's volumes, leaf by leaf; null if the leaves' bounds say it all. */
export function copiesIn({ volumes, bucketRoom }: TreeBuffer): SpanArgument {
  return volumes.size > 0 ? { ...volumes, skip: 0, stride: volumes.size / (BUCKET * bucketRoom) } : null;
}

export function bucketsFor(objects: number): number {
  return Math.ceil(objects / BUCKET);
}

/** Room for a tree of up to `capacity` objects. A shared one has forks, and `volumeBytes` for a copy of each object. */
export function createTreeBuffer(
  pass: PassBuilder,
  capacity: number,
  setting: string,
  shared?: { volumeBytes: number },
): TreeBuffer {
  const bucketRoom = Math.max(bucketsFor(capacity), 1);
  const sizes = [
    TreeHeader.bytes + QUAD_BYTES * QUADS_PER_BUCKET * bucketRoom,
    Leaf.bytes * BUCKET * bucketRoom,
    shared ? QUAD_BYTES * FORK_QUADS * bucketRoom : 0,
    (shared?.volumeBytes ?? 0) * BUCKET * bucketRoom,
    shared ? QUAD_BYTES * WORLD_QUADS * bucketRoom : 0,
  ];
  const offsetOf = (part: number) =>
    sizes.slice(0, part).reduce((sum, size) => sum + roundUp(size, BINDING_ALIGNMENT), 0);
  const bytes = offsetOf(sizes.length);
  checkLimit(pass.device, shared ? bytes : Math.max(...sizes), setting);
  const buffer = pass.memory.unbound('tree', bytes, STORAGE | COPY_SRC, setting);
  const [nodes, leaves, forks, volumes, worlds] = sizes.map((size, part) => ({ buffer, offset: offsetOf(part), size }));
  let labelBuffer: GPUBuffer | undefined;
  function labels(): GPUBuffer {
    labelBuffer ??= pass.memory.storage('labels', QUAD_BYTES * LABEL_QUADS * bucketRoom, setting);
    return labelBuffer;
  }
  return { nodes, leaves, forks, volumes, worlds, bucketRoom, labels };
}
