// What is kept from frame to frame of each object with instances.
import { createAffineCheck } from './affine.js';
import { type Bounds, boundsOf, unionOf } from './box.js';
import { Extent } from './extent.js';
import type { JobGroup } from './jobs/group.js';
import type { Column, Job } from './jobs/job.js';
import type { SourceStore } from './jobs/source-store.js';
import { createMemo } from './memo.js';
import type { Pipeline } from './pipeline.js';
import { boundsOfPositions, isReadableFormat, type StoredAttribute } from './positions.js';
import { REASONS } from './reasons.js';
import type { BufferBinding, RecordedDraw } from './recording/pass.js';
import type { Owner, Settings } from './settings.js';
import type { StillDraw } from './still-draw.js';
import type { Instancing, LevelGeometry, Placement, Places } from './types.js';
import type { Items } from './uploads/contents.js';
import type { Uploads } from './uploads/uploads.js';
import { copyMatrix, IDENTITY, isSameMatrix, Model } from './view.js';

/** What the vertex buffers of a draw hold. */
export class Inputs {
  /** One for each of the pipeline's instance slots. */
  readonly columns: Column[];
  /** Null if the draw is not placed by its vertex inputs, or they are unusual. */
  readonly places: (Places & { matrices: Items }) | null;
  readonly positions: StoredAttribute | null;
  readonly areAffine: ((count: number) => boolean) | null;
  lastFrame = 0;
  private bounds: Bounds | null = null;
  private boundsVersion = 0;
  private boundsEnd = 0;

  constructor(
    private readonly uploads: Uploads,
    readonly pipeline: Pipeline,
    readonly placement: Placement,
    private readonly vertices: RecordedDraw['vertices'],
  ) {
    this.columns = pipeline.instanceSlots.map((slot) => ({
      items: slot < pipeline.buffers.length ? this.itemsAt(slot) : null,
      withId: slot === pipeline.idSlot,
    }));
    this.positions = this.attributeIn(vertices, placement.position);
    const matrices = this.findMatrices();
    this.places = matrices && { matrices };
    this.areAffine = matrices && placement.usesLastRow ? createAffineCheck(matrices) : null;
  }

  isOf(vertices: RecordedDraw['vertices']): boolean {
    for (let slot = 0; slot < this.pipeline.buffers.length; slot++) {
      const own = this.vertices[slot];
      if (own?.buffer !== vertices[slot]?.buffer || own?.offset !== vertices[slot]?.offset) return false;
    }
    return true;
  }

  /** A per-vertex input of the shader, in these buffers. */
  attributeIn(vertices: RecordedDraw['vertices'], name: string): StoredAttribute | null {
    const layout = this.pipeline.attributeAt(this.placement.inputs.get(name)?.location);
    const binding = layout && vertices[layout.slot];
    if (!binding?.buffer || !layout || layout.isPerInstance || !isReadableFormat(layout.format)) return null;
    const { stride, format } = layout;
    return {
      contents: this.uploads.contentsOf(binding.buffer),
      offset: binding.offset + layout.offset,
      stride,
      format,
    };
  }

  /** Of the vertices before `end`. A string says why there are none, with the remedy; null, that there soon are. */
  boundsUpTo(end: number): Bounds | string | null {
    const { positions } = this;
    if (
      this.bounds &&
      this.boundsVersion === positions?.contents.version &&
      this.boundsEnd === end &&
      !positions.contents.isVolatile
    )
      return this.bounds;
    const bounds = this.boundsIn(positions, 0, end);
    if (typeof bounds === 'string' || !positions) return bounds;
    this.bounds = bounds;
    this.boundsVersion = positions.contents.version;
    this.boundsEnd = end;
    return bounds;
  }

  boundsOfLevel({ vertices, vertexCount, likelyBounds }: LevelGeometry): Bounds | string | null {
    return (
      this.boundsIn(this.attributeIn(vertices, this.placement.position), 0, vertexCount) ?? likelyBounds?.() ?? null
    );
  }

  boundsIn(positions: StoredAttribute | null, first: number, end: number): Bounds | string | null {
    if (!positions) return REASONS.positionLayout;
    const { contents } = positions;
    if (!this.uploads.claim(contents)) return contents.isVolatile ? REASONS.gpuPositions : REASONS.tooLarge;
    if (!contents.words) return null;
    const bounds = boundsOfPositions(positions, first, end);
    return bounds.isFinite ? bounds : REASONS.notFinite;
  }

  private itemsAt(slot: number, skipped = 0): Items {
    const { buffer, offset } = this.vertices[slot] as BufferBinding;
    const stride = (this.pipeline.buffers[slot] as GPUVertexBufferLayout).arrayStride / 4;
    return { contents: this.uploads.contentsOf(buffer as GPUBuffer), offset: (offset + skipped) / 4, stride };
  }

  private findMatrices(): Items | null {
    const { matrix, inputs } = this.placement;
    const columns = matrix?.map((name) => this.pipeline.attributeAt(inputs.get(name)?.location)) ?? [];
    const [first] = columns;
    const isInRow = columns.every(
      (column, k) =>
        column?.format === 'float32x4' && column.slot === first?.slot && column.offset === first.offset + 16 * k,
    );
    return first?.isPerInstance && first.stride > 0 && isInRow ? this.itemsAt(first.slot, first.offset) : null;
  }
}

/** One for each pipeline that draws a mesh. Old ones hold on to buffers, so their number is bounded. */
const MOST_STILL_DRAWS = 8;

export class TrackedMesh<T extends object = object> {
  /** When `owner` and `settings` were last looked up. */
  stamp = -1;
  owner: Owner | undefined;
  settings!: Settings;
  /** The frame of its latest draw. */
  lastFrame = 0;
  /** Why it was drawn whole, and in which frame. */
  reason: string | null = null;
  reasonFrame = 0;
  readonly extent = new Extent();
  /** For each group: by view, and then by level or run. */
  readonly jobs = new Map<JobGroup, Job[][]>();
  store: SourceStore | null = null;
  /** What the engine's adapter keeps of it. */
  own: unknown;
  private model = IDENTITY;
  private inputs: Inputs[] = [];
  private stillDraws: StillDraw[] = [];
  private rememberUnion: ReturnType<typeof createMemo<Bounds>> | undefined;

  constructor(readonly object: T) {}

  /** Of the 16 numbers from `start` on, which need not last. */
  modelOf(numbers: ArrayLike<number>, start = 0): Model {
    if (!isSameMatrix(this.model.matrix, numbers, start)) this.model = new Model(copyMatrix(numbers, start));
    return this.model;
  }

  inputsOf(uploads: Uploads, pipeline: Pipeline, placement: Placement, draw: RecordedDraw, frame: number): Inputs {
    for (const inputs of this.inputs) {
      if (inputs.pipeline !== pipeline || inputs.placement !== placement || !inputs.isOf(draw.vertices)) continue;
      inputs.lastFrame = frame;
      return inputs;
    }
    const inputs = new Inputs(uploads, pipeline, placement, draw.vertices);
    inputs.lastFrame = frame;
    this.inputs = [inputs, ...this.inputs.filter((other) => other.pipeline !== pipeline || other.lastFrame === frame)];
    return inputs;
  }

  stillDrawFor(pipeline: Pipeline, draw: RecordedDraw, instancing: Instancing): StillDraw | undefined {
    for (const still of this.stillDraws)
      if (still.pipeline === pipeline && still.holdsFor(draw, instancing)) return still;
    return undefined;
  }

  keep(still: StillDraw): void {
    const others = this.stillDraws.filter(({ pipeline }) => pipeline !== still.pipeline);
    this.stillDraws = [still, ...others.slice(0, MOST_STILL_DRAWS - 1)];
  }

  /** All levels of detail share one box, so that they agree on an instance's size. */
  union(all: Bounds[]): Bounds {
    this.rememberUnion ??= createMemo();
    return this.rememberUnion(all, () => boundsOf(unionOf(all.map(({ range }) => range))));
  }

  /** Lets go of the buffers that no draw has had since a frame. */
  forgetInputsBefore(frame: number): void {
    if (this.inputs.length <= 1) return;
    const isStill = (inputs: Inputs) =>
      this.stillDraws.some((still) => still.inputs === inputs && still.isCurrent(this));
    this.inputs = this.inputs.filter(
      (inputs) => inputs.lastFrame >= Math.min(frame, this.lastFrame) || isStill(inputs),
    );
    this.stillDraws = this.stillDraws.filter((still) => still.isCurrent(this));
  }
}
