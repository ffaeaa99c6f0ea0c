import { BUCKET, Leaf, QUADS_PER_BUCKET, TreeHeader } from '../../shaders/tree/layout.wgsl';
import { BINDING_ALIGNMENT, COPY_SRC, checkLimit, roundUp, STORAGE } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';

/** One buffer, bound in two parts. shaders/tree/layout.wgsl says what they hold. It stands until it is built again. */
export interface Tree {
  nodes: Required<GPUBufferBinding>;
  leaves: Required<GPUBufferBinding>;
  bucketRoom: number;
}

export function bucketsFor(objects: number): number {
  return Math.ceil(objects / BUCKET);
}

/** Room for a tree of up to `capacity` objects. */
export function createTree(pass: PassBuilder, capacity: number, setting: string): Tree {
  const bucketRoom = Math.max(bucketsFor(capacity), 1);
  const nodeBytes = TreeHeader.bytes + 16 * QUADS_PER_BUCKET * bucketRoom;
  const leafBytes = Leaf.bytes * BUCKET * bucketRoom;
  checkLimit(pass.device, Math.max(nodeBytes, leafBytes), setting);
  const leavesAt = roundUp(nodeBytes, BINDING_ALIGNMENT);
  const buffer = pass.memory.unbound('tree', leavesAt + leafBytes, STORAGE | COPY_SRC, setting);
  return {
    nodes: { buffer, offset: 0, size: nodeBytes },
    leaves: { buffer, offset: leavesAt, size: leafBytes },
    bucketRoom,
  };
}
