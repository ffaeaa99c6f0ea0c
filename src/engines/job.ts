// What an engine's adapter says of the instances that it is about to draw.
import type { Box } from './box.js';
import { isSameView, type View } from './view.js';

export const MATRIX_BYTES = 64;

/** One item for each instance, in one of the engine's buffers or in an array. */
export interface Items {
  /** A buffer needs `COPY_SRC`, since vertex buffers can only be read through a copy. */
  contents: GPUBuffer | Float32Array | Uint32Array;
  /** In bytes, and multiples of 4. */
  offset: number;
  stride: number;
  /** Changes when the contents do; NaN if they may change at any time. It is asked when the batch is submitted. */
  version(): number;
}

/** Each instance is a box under a matrix. */
export interface ByMatrices {
  /** 16 floats by columns. The last row is ignored. */
  matrices: Items;
  box: Box;
  /** A packed `Box` for each instance, in place of `box`. */
  boxes?: Items;
  /** A packed `u32` for each instance: the index of its matrix. */
  order?: Items;
}

/** Each instance is a sphere. */
export interface BySpheres {
  centers: Items;
  radius: number;
  /** Whether a fourth float of each centre multiplies `radius`. */
  ownRadii: boolean;
}

/** Which sizes a job takes: from `least` up to but not including `limit`, as shares of the height of a camera's view. */
export interface Sizes {
  least: number;
  limit: number;
  /** From the mesh's space to that camera's, and its projection. */
  toEye: ArrayLike<number>;
  projection: ArrayLike<number>;
}

/** One mesh's instances in one view. `view`, `occludes` and `mayHide` can change until the batch is submitted. */
export interface Job {
  /** The instances from `firstId` on. There is at least one. */
  count: number;
  firstId?: number;
  places: ByMatrices | BySpheres;
  /** Null keeps every instance. */
  view: View | null;
  /** The farthest that a shader moves a vertex in the mesh's space, whether before or after the instance's matrix. */
  padding: number;
  sizes?: Sizes;
  /** Gets a bit for each instance: whether it was drawn. */
  marksTo?: GPUBuffer;
  /** For occlusion: whether the job is drawn as an occluder. */
  occludes?: boolean;
  /** Whether its hidden instances may be left out. */
  mayHide?: boolean;
  /** The same object in every frame, by which the job finds its last marks. */
  identity?: object;
}

/** A per-instance vertex buffer to make: the items of the instances that are drawn, each followed by its id if asked. */
export interface Column {
  items: Items | null;
  withId: boolean;
}

/** One draw call of a job. With an index, the vertices are indices. */
export interface Call {
  vertexCount: number;
  firstVertex: number;
  /** Must be 0 without an index. */
  baseVertex: number;
  columns: Column[];
}

/** Where a call's indirect arguments and its columns will be. The buffer has `INDIRECT`, `VERTEX` and `COPY_SRC` usage. */
export interface CulledCall {
  buffer: GPUBuffer;
  argsOffset: number;
  columnOffsets: number[];
}

/** Draw from that buffer; draw nothing; or draw as the engine would. */
export type Outcome = CulledCall | { skip: true } | null;

export type MatrixJob = Job & { places: ByMatrices };

/** Whether two jobs on the same matrices keep the same instances. */
export function isSameJob(a: MatrixJob, b: MatrixJob): boolean {
  return a.count === b.count && a.places.box === b.places.box && a.padding === b.padding && isSameView(a.view, b.view);
}
