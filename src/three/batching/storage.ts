// Keeps each batched geometry on the GPU once: in three.js's own buffers, or in the pool if it is small, still, and one of many.
import type { BufferGeometry, WebGPURenderer } from 'three/webgpu';
import { MOST_POOLED_ITEMS, type Pool } from '../../engines/batches/pool.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { type Attribute, indexFormatOf, storedOf } from '../attributes.js';
import { AttributeType, bufferOf, insidesOf, type RenderObject } from '../internals/backend.js';
import { Measurer } from './measurer.js';
import { Pooler } from './pooler.js';
import { createLayout, type Layout, Shape } from './shapes.js';

/** With fewer geometries of one layout, the pool saves nothing. */
const LEAST_POOLED = 32;
/** A geometry that has changed, or that three.js has drawn, waits this long for the pool, and twice that the next time. */
const SETTLING_FRAMES = 32;
/** So many move into the pool at a time. */
const MOVES_AT_ONCE = 512;

export class Storage {
  frame = 0;
  private readonly insides: ReturnType<typeof insidesOf>;
  private readonly measurer: Measurer;
  private readonly pooler: Pooler;
  private readonly shapes = new WeakMap<BufferGeometry, Shape>();
  private readonly layouts = new Map<string, Layout>();
  /** The shape that has an attribute; null if several do, which keeps them all out of the pool. */
  private readonly users = new WeakMap<Attribute, Shape | null>();
  private readonly waiting = new Set<Shape>();

  constructor(
    private readonly renderer: WebGPURenderer,
    pool: Pool,
    private readonly uploads: Uploads,
  ) {
    this.insides = insidesOf(renderer);
    this.measurer = new Measurer(renderer, uploads);
    this.pooler = new Pooler(renderer, pool, uploads, this.measurer, (shape, isDisposed) => {
      shape.departures++;
      this.settleAnew(shape, isDisposed);
    });
    for (const draw of this.insides._objects._renderObjects) if (draw.bundle) this.noteDrawn(draw);
  }

  shapeOf(geometry: BufferGeometry): Shape {
    let shape = this.shapes.get(geometry);
    if (!shape) {
      shape = new Shape(geometry);
      this.shapes.set(geometry, shape);
    }
    return shape;
  }

  /** Sets a shape's obstacle and layout, once for each `check`. */
  update(shape: Shape, check: number): void {
    if (shape.check === check) return;
    const isNew = shape.check < 0;
    shape.check = check;
    if (!isNew && shape.isUnchanged()) return;
    if (shape.place) this.pooler.release(shape);
    if (!isNew) this.settleAnew(shape, true);
    const key = shape.reread();
    if (key === null) {
      shape.layout = null;
      return;
    }
    const layout = this.layouts.get(key) ?? createLayout(this.layouts.size, shape);
    this.layouts.set(key, layout);
    if (layout !== shape.layout) layout.shapeCount++;
    shape.layout = layout;
    for (const each of shape.stored())
      this.users.set(each, !this.users.has(each) || this.users.get(each) === shape ? shape : null);
  }

  /** Has the GPU hold some columns of a shape, and its index, and measures it if that can be done. */
  use(shape: Shape, columns: number): void {
    const isReady = (shape.ready & columns) === columns;
    if (shape.place ? !isReady : !isReady || shape.disposeVersion !== this.insides._attributes.disposeVersion) {
      if (!((shape.place || this.mayPool(shape)) && this.pooler.write(shape, columns))) this.upload(shape, columns);
    }
    if (shape.place) return;
    this.measurer.checkBuffer(shape, this.frame);
    this.awaitPoolOrMeasure(shape);
  }

  /** A geometry stays out of the pool for as long as three.js itself draws it. */
  noteDrawn(draw: RenderObject): void {
    const shape = this.shapes.get(draw.geometry);
    // A bundle goes on using the buffers that it was recorded with, so they must stay for good.
    if (draw.bundle)
      for (const each of [...draw.getVertexBuffers(), draw.getIndex()]) if (each) this.users.set(each, null);
    if (shape) shape.poolFrom = Math.max(shape.poolFrom, this.frame + SETTLING_FRAMES);
  }

  /** Pools or measures the shapes that three.js has already uploaded. */
  async takeOver(shapes: Shape[]): Promise<void> {
    for (const shape of shapes) {
      if (!shape.layout || shape.place || !this.insides._attributes.has(storedOf(shape.geometry.attributes.position)))
        continue;
      this.awaitPoolOrMeasure(shape);
    }
    while (this.waiting.size > 0) await Promise.all([this.moveSome(), new Promise((resolve) => setTimeout(resolve))]);
    await this.uploads.readClaimed();
  }

  /** No draw may await its submit. */
  async moveSome(): Promise<void> {
    if (this.waiting.size === 0) return;
    const moved: Shape[] = [];
    for (const shape of this.waiting) {
      this.waiting.delete(shape);
      const mayMove = !shape.place && shape.isUnchanged() && this.mayPool(shape);
      if (mayMove && this.pooler.copy(shape) && moved.push(shape) === MOVES_AT_ONCE) break;
    }
    this.pooler.finishCopies(moved);
    await this.measurer.measurePooled(moved);
  }

  /** Gives three.js all that is in the pool. */
  stop(): void {
    this.waiting.clear();
    this.pooler.stop();
  }

  private awaitPoolOrMeasure(shape: Shape): void {
    if (this.mayPool(shape)) this.waiting.add(shape);
    else this.measurer.measureBuffer(shape, this.frame);
  }

  private mayPool(shape: Shape): boolean {
    if (this.frame < shape.poolFrom || !shape.layout || shape.layout.shapeCount < LEAST_POOLED) return false;
    const { vertexCount, index, columns } = shape;
    const suits =
      vertexCount > 0 &&
      vertexCount <= MOST_POOLED_ITEMS &&
      (!index || (index.count > 0 && index.count <= MOST_POOLED_ITEMS && index.itemSize === 1)) &&
      columns.every(({ count }) => count === vertexCount) &&
      shape.stored().every((each) => this.users.get(each) === shape);
    if (!suits) shape.poolFrom = Number.POSITIVE_INFINITY;
    return suits;
  }

  private upload(shape: Shape, columns: number): void {
    const { renderer, insides } = this;
    const { _attributes: attributes, _geometries: geometries } = insides;
    const { geometry, index } = shape;
    if (shape.place) this.pooler.release(shape);
    if (!geometries.has(geometry)) geometries.initGeometry(geometry);
    const bindingOf = (attribute: Attribute, type: number) => {
      attributes.update(attribute, type);
      return { buffer: bufferOf(renderer, attribute), offset: 0, size: undefined };
    };
    shape.ready |= columns;
    shape.vertices = shape.columns.map((each, k) =>
      shape.ready & (1 << k) ? bindingOf(each, AttributeType.VERTEX) : undefined,
    );
    shape.indexBinding = index && { ...bindingOf(index, AttributeType.INDEX), format: indexFormatOf(index) };
    shape.firstIndex = shape.baseVertex = 0;
    shape.disposeVersion = attributes.disposeVersion;
  }

  private settleAnew(shape: Shape, hasChanged: boolean): void {
    shape.poolFrom = this.frame + SETTLING_FRAMES * 2 ** shape.departures;
    shape.ready = 0;
    if (hasChanged) this.measurer.forget(shape, this.frame);
  }
}
