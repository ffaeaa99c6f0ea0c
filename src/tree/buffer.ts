import { BUCKET, Leaf, QUADS_PER_BUCKET, TreeHeader } from '../../shaders/tree/layout.wgsl';
import { BINDING_ALIGNMENT, COPY_SRC, checkLimit, roundUp, STORAGE } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';

/** One buffer, bound in parts. shaders/tree/layout.wgsl says what they hold. It stands until it is built again. */
export interface TreeBuffer {
  nodes: Required<GPUBufferBinding>;
  leaves: Required<GPUBufferBinding>;
  volumes: Required<GPUBufferBinding>;
  bucketRoom: number;
}

export const QUAD_BYTES = 16;

export function bucketsFor(objects: number): number {
  return Math.ceil(objects / BUCKET);
}

/** Room for a tree of up to `capacity` objects, and `volumeBytes` for a copy of each. */
export function createTreeBuffer(pass: PassBuilder, capacity: number, setting: string, volumeBytes = 0): TreeBuffer {
  const bucketRoom = Math.max(bucketsFor(capacity), 1);
  const nodeBytes = TreeHeader.bytes + QUAD_BYTES * QUADS_PER_BUCKET * bucketRoom;
  const [leafBytes, copyBytes] = [Leaf.bytes, volumeBytes].map((bytes) => bytes * BUCKET * bucketRoom);
  checkLimit(pass.device, Math.max(nodeBytes, leafBytes), setting);
  const leavesAt = roundUp(nodeBytes, BINDING_ALIGNMENT);
  const volumesAt = roundUp(leavesAt + leafBytes, BINDING_ALIGNMENT);
  const buffer = pass.memory.unbound('tree', volumesAt + copyBytes, STORAGE | COPY_SRC, setting);
  return {
    nodes: { buffer, offset: 0, size: nodeBytes },
    leaves: { buffer, offset: leavesAt, size: leafBytes },
    volumes: { buffer, offset: volumesAt, size: copyBytes },
    bucketRoom,
  };
}
