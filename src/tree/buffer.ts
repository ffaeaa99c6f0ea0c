import { FORK_QUADS } from '../../shaders/tree/forks.wgsl';
import { BUCKET, Leaf, QUADS_PER_BUCKET, TreeHeader } from '../../shaders/tree/layout.wgsl';
import { BINDING_ALIGNMENT, COPY_SRC, checkLimit, roundUp, STORAGE } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';

/** One buffer, bound in parts. shaders/tree/layout.wgsl says what they hold. It stands until it is built again. */
export interface TreeBuffer {
  nodes: Required<GPUBufferBinding>;
  leaves: Required<GPUBufferBinding>;
  forks: Required<GPUBufferBinding>;
  volumes: Required<GPUBufferBinding>;
  bucketRoom: number;
}

export const QUAD_BYTES = 16;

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
  ];
  const offsetOf = (part: number) =>
    sizes.slice(0, part).reduce((sum, size) => sum + roundUp(size, BINDING_ALIGNMENT), 0);
  const bytes = offsetOf(sizes.length);
  checkLimit(pass.device, shared ? bytes : Math.max(...sizes), setting);
  const buffer = pass.memory.unbound('tree', bytes, STORAGE | COPY_SRC, setting);
  const [nodes, leaves, forks, volumes] = sizes.map((size, part) => ({ buffer, offset: offsetOf(part), size }));
  return { nodes, leaves, forks, volumes, bucketRoom };
}
