import { checkChoice } from '../core/check.js';

/** Which kind of adapter the kernels are shaped for. It changes speed and pair order, never what is right. */
export type Tuning = 'hardware' | 'software';

export interface TuningOptions {
  /** The default follows the adapter. */
  tuning?: Tuning;
}

/** The shape of the kernels. */
export interface Shape {
  /** Whether scans and sorts share workgroup memory, or give each thread a long run of its own. */
  cooperative: boolean;
  /** Threads in a workgroup, for kernels with little work a thread. At most 128, and a multiple of 32. */
  workgroup: number;
  /** Threads in a workgroup, for kernels with much work a thread. */
  busyWorkgroup: number;
  /** Objects or pairs that a thread takes in a row, where each is little work: a power of two. */
  itemRun: number;
  /** Cells of the pyramid under each cell above: 4, 8 or 16. */
  pyramidFan: number;
  /** Entries in a tile of the sort, at least. */
  sortTile: number;
  /** Tiles in the sort, at most. */
  maxSortTiles: number;
  /** Neighbouring objects that share a walk of the tree: 1, 2, 4 or 8. */
  queryGroup: number;
  /** Buckets with hits that a walk holds before it writes them out. */
  queue: number;
  /** Up to this many objects, all pairs are tested without a tree. */
  directLimit: number;
  /** A search with fewer walks than this is cut into slices, up to this many in all. */
  sliceThreads: number;
  /** Objects that a thread culls: a power of two from 4 to 1,024. */
  cullRun: number;
  /** Vertices that a thread reads, until a mesh has very many. */
  vertexRun: number;
}

export const SHAPES: Record<Tuning, Shape> = {
  hardware: {
    cooperative: true,
    workgroup: 128,
    busyWorkgroup: 64,
    itemRun: 1,
    pyramidFan: 16,
    sortTile: 1024,
    maxSortTiles: 4095,
    queryGroup: 1,
    queue: 8,
    directLimit: 2048,
    sliceThreads: 65536,
    cullRun: 4,
    vertexRun: 32,
  },
  software: {
    cooperative: false,
    workgroup: 64,
    busyWorkgroup: 16,
    itemRun: 64,
    pyramidFan: 4,
    sortTile: 1024,
    maxSortTiles: 64,
    queryGroup: 8,
    queue: 32,
    directLimit: 1024,
    sliceThreads: 256,
    cullRun: 512,
    vertexRun: 2048,
  },
};

/** Whether an adapter runs on the CPU. */
export function isSoftwareAdapter(info: GPUAdapterInfo | undefined): boolean {
  const name = `${info?.architecture} ${info?.device} ${info?.description}`;
  return info?.isFallbackAdapter === true || /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b/i.test(name);
}

export function shapeFor(device: GPUDevice, tuning: Tuning | undefined): Shape {
  const chosen = tuning ?? (isSoftwareAdapter(device.adapterInfo) ? 'software' : 'hardware');
  return { ...SHAPES[checkChoice<Tuning>('tuning', chosen, ['hardware', 'software'])] };
}
