// What an engine's adapter says of the instances that the engine has just drawn.
import type { Batch } from './batches/batch.js';
import type { Bounds } from './box.js';
import type { Job } from './jobs/job.js';
import type { Inputs, TrackedMesh } from './mesh.js';
import type { Pipeline } from './pipeline.js';
import type { BufferBinding, IndexBinding, RecordedDraw, VertexRange } from './recording/pass.js';
import type { Trace } from './shader/trace.js';
import type { Items } from './uploads/contents.js';
import type { Model, View } from './view.js';

/** How one pipeline places a mesh's vertices. It is the same object from draw to draw. */
export interface Placement {
  inputs: Trace['inputs'];
  /** The vertex input with the geometry's positions. */
  position: string;
  /** Those with the columns of the instance's matrix. Null if the draw has `places`. */
  matrix: string[] | null;
  /** Where the material may move a vertex by `maxDisplacement`: before the mesh's matrix, or also after it. */
  moves: 'never' | 'locally' | 'anywhere';
  /** Whether the last row of the instance's matrix counts. */
  usesLastRow: boolean;
}

export type Places =
  /** Each instance is the geometry under a matrix. `order` has the index of each one's matrix, which is below `matrixCount`. */
  | { matrices: Items; order?: Items; matrixCount?: number }
  /** Each is a sphere. With `ownRadii`, a fourth float multiplies `radius`. */
  | { centers: Items; radius: number; ownRadii: boolean };

/** A level of detail, to draw with the pipeline and the instance data of the mesh's own geometry. */
export interface LevelGeometry extends VertexRange {
  /** For each slot with per-vertex data. */
  vertices: (BufferBinding | undefined)[];
  index: IndexBinding | null;
  vertexCount: number;
  /** What the engine's array holds. It serves until the positions have been read back. */
  likelyBounds?(): Bounds | undefined;
}

/** One of several geometries in the same buffers. */
export interface Run {
  /** A small number that stays the same from frame to frame. */
  id: number;
  firstVertex: number;
  vertexCount: number;
}

/** A camera whose hidden instances may be left out, and the size of what it draws to. */
export interface Viewer {
  camera: object;
  width: number;
  height: number;
}

/** Is told what became of a draw: a job, or how many instances from the first on were drawn, and why. */
export type Watch = (outcome: Job | number, reason: string | null) => void;

export interface Instancing {
  mesh: TrackedMesh;
  placement: Placement;
  /** Null keeps every instance. */
  view: View | null;
  model: Model;
  /** How far in the world a displacement by one unit reaches, if that is in the view's space. At least 1. */
  unitInWorld: number;
  viewer: Viewer | null;
  /** No vertex from here on is drawn. It matters where meshes share a buffer. */
  vertexCount: number;
  /** One for each of the mesh's levels. */
  levels: readonly LevelGeometry[];
  places?: Places;
  runOf?(draw: RecordedDraw): Run | undefined;
  /** Morphs or skins the bounds. A string says why it cannot, with the remedy; null, that it soon can. */
  pose?(rest: Bounds, inputs: Inputs, draw: RecordedDraw): Bounds | string | null;
  watch?: Watch;
}

/** One of the draws that take a recorded draw's place. */
export interface Part {
  job: Job;
  /** Which of the job's calls it is, and which of its columns goes into each of the pipeline's instance slots. */
  call: number;
  columns: number[];
  level: LevelGeometry | null;
}

/** What is noted on a recorded draw. */
export interface DrawNote {
  object: object | null;
  pipeline: Pipeline | null;
  mesh: TrackedMesh | null;
  /** A string says why the draw cannot be culled, with the remedy. */
  instancing: Instancing | string | null;
  /** Null draws it as it was recorded. */
  parts: readonly Part[] | null;
  /** The ordinary meshes that are drawn in its place, with `pipeline`. */
  batch: Batch | null;
  /** Whether it was judged instance by instance, or needed no judging. */
  isCulled: boolean;
  /** What the jobs of its stretch of the pass are kept by, if that has occlusion. */
  groupKey: object | null;
  /** For occlusion: whether it hides what is behind it, and whether its hidden instances may be left out. */
  occludes: boolean;
  mayHide: boolean;
}

export type NotedDraw = RecordedDraw & { extra: DrawNote | null };
