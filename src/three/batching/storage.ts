// Keeps each batched geometry on the GPU once: in three.js's own buffers, or in the pool. Whenever three.js wants a pooled
// attribute, it first gets back exactly what it had, or would have had, since the array may have changed meanwhile.
import type { BufferGeometry, WebGPURenderer } from 'three/webgpu';
import { MOST_POOLED_ITEMS, type Place, type Pool } from '../../engines/batches/pool.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { wrap } from '../../engines/wrap.js';
import { type Attribute, indexFormatOf, isWidened, storedOf } from '../attributes.js';
import { AttributeType, bufferOf, insidesOf } from '../internals/backend.js';
import { Measurer } from './measurer.js';
import { createLayout, type Layout, Shape } from './shapes.js';

/** With fewer geometries of one layout, the pool saves nothing. */
const LEAST_POOLED = 32;
/** A geometry that has changed, or that three.js has drawn, waits this long for the pool, and twice that the next time. */
const SETTLING_FRAMES = 32;
/** So many move into the pool at a time. */
const MOVES_AT_ONCE = 512;

/** A pooled attribute. `record` is what three.js's back end knew of it, besides its buffer. */
interface Pooled {
  shape: Shape;
  column: number;
  record: object;
}

const INDEX_COLUMN = -1;

export class Storage {
  frame = 0;
  private readonly insides: ReturnType<typeof insidesOf>;
  private readonly measurer: Measurer;
  private readonly shapes = new WeakMap<BufferGeometry, Shape>();
  private readonly layouts = new Map<string, Layout>();
  /** The shape that has an attribute; null if several do, which keeps them all out of the pool. */
  private readonly users = new WeakMap<Attribute, Shape | null>();
  private readonly pooled = new Map<Attribute, Pooled>();
  private readonly waiting = new Set<Shape>();
  private unwraps: (() => void)[] = [];

  constructor(
    private readonly renderer: WebGPURenderer,
    private readonly pool: Pool,
    private readonly uploads: Uploads,
  ) {
    this.insides = insidesOf(renderer);
    this.measurer = new Measurer(renderer, uploads);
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
    if (!isNew) this.unsettle(shape);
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
      if (!this.writeToPool(shape, columns)) this.upload(shape, columns);
    }
    if (shape.place) return;
    this.measurer.checkBuffer(shape, this.frame);
    this.awaitPoolOrMeasure(shape);
  }

  /** A geometry stays out of the pool for as long as three.js itself draws it. */
  noteDrawn(geometry: BufferGeometry): void {
    const shape = this.shapes.get(geometry);
    if (shape) shape.poolFrom = Math.max(shape.poolFrom, this.frame + SETTLING_FRAMES);
  }

  /** Pools or measures the shapes that three.js has already uploaded. */
  async takeOver(shapes: Shape[]): Promise<void> {
    for (const shape of shapes) {
      if (!shape.layout || shape.place || !this.isUploaded(storedOf(shape.geometry.attributes.position))) continue;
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
      const mayMove = !shape.place && this.frame >= shape.poolFrom && shape.isUnchanged() && this.suitsPool(shape);
      if (mayMove && this.copyToPool(shape) && moved.push(shape) === MOVES_AT_ONCE) break;
    }
    this.pool.submitCopies();
    for (const shape of moved) for (const each of shape.stored()) this.insides._attributes.delete(each);
    await this.measurer.measurePooled(moved);
  }

  /** Gives three.js all that is in the pool. */
  stop(): void {
    this.waiting.clear();
    for (const { shape } of this.pooled.values()) this.handBack(shape);
    this.pool.submitCopies();
    for (const unwrap of this.unwraps.splice(0)) unwrap();
  }

  private awaitPoolOrMeasure(shape: Shape): void {
    if (this.frame >= shape.poolFrom && this.suitsPool(shape)) this.waiting.add(shape);
    else this.measurer.measureBuffer(shape, this.frame);
  }

  private isUploaded(attribute: Attribute): boolean {
    return this.insides._attributes.has(attribute);
  }

  private suitsPool(shape: Shape): boolean {
    if (!shape.layout || shape.layout.shapeCount < LEAST_POOLED) return false;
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
    if (shape.place) this.leavePool(shape);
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

  /** The first upload goes straight to the pool, if three.js would upload the arrays as they are. */
  private writeToPool(shape: Shape, columns: number): boolean {
    if (!shape.place && (this.frame < shape.poolFrom || !this.suitsPool(shape))) return false;
    const { index, vertexCount } = shape;
    const { strides } = (shape.layout as Layout).arena;
    const missing = [...shape.columns.keys()].filter((k) => columns & ~shape.ready & (1 << k));
    const isPlain = (k: number) => {
      const column = shape.columns[k];
      return column.array.byteLength === vertexCount * strides[k] && !('itemSize' in column && isWidened(column));
    };
    const hasPlainIndex =
      !index || (index.array.length === index.count && /^Uint(16|32)Array/.test(index.array.constructor.name));
    if (!hasPlainIndex || !missing.every(isPlain) || shape.stored().some((each) => this.isUploaded(each))) return false;

    if (!shape.place) {
      const { _geometries: geometries } = this.insides;
      if (!geometries.has(shape.geometry)) geometries.initGeometry(shape.geometry);
      this.enterPool(shape, index?.array.byteLength ?? 0);
      if (index) this.fill(shape, INDEX_COLUMN, {}, (place) => this.pool.write(place, 0, inWholeWords(index.array)));
    }
    for (const k of shape.columns.keys()) {
      if (!(columns & ~shape.ready & (1 << k))) continue;
      const { array } = shape.columns[k];
      this.fill(shape, k, {}, (place) => this.pool.write(place, k, array as Uint8Array<ArrayBuffer>));
      this.measurer.measureArray(shape, k);
    }
    return true;
  }

  private copyToPool(shape: Shape): boolean {
    const { _attributes: attributes, backend } = this.insides;
    const { index, columns, versions } = shape;
    const stored = shape.stored();
    const isCurrent = (each: Attribute, k: number) =>
      this.isUploaded(each)
        ? attributes.get(each).version === versions[k] &&
          !this.uploads.contentsOf(bufferOf(this.renderer, each)).isVolatile
        : each !== index;
    if (!stored.every(isCurrent) || !columns.some((each) => this.isUploaded(each))) return false;
    this.measurer.measureIfKnown(shape);
    this.enterPool(shape, index ? bufferOf(this.renderer, index).size : 0);
    for (const [k, each] of stored.entries()) {
      if (!this.isUploaded(each)) continue;
      const { buffer, ...record } = backend.get(each);
      const column = each === index ? INDEX_COLUMN : k;
      this.fill(shape, column, record, (place) => this.pool.copyIn(place, Math.max(column, 0), buffer as GPUBuffer));
    }
    return true;
  }

  private enterPool(shape: Shape, indexBytes: number): void {
    if (this.unwraps.length === 0) this.hook();
    shape.place = this.pool.take((shape.layout as Layout).arena, shape.vertexCount);
    shape.indexPlace = shape.index && this.pool.take(this.pool.indices, Math.ceil(indexBytes / 4));
    shape.vertices = shape.place.page.bindings;
    shape.baseVertex = shape.place.first;
    shape.indexBinding = shape.measured = null;
    shape.ready = shape.firstIndex = 0;
    shape.geometry.addEventListener('dispose', this.onGeometryDisposed);
  }

  private fill(shape: Shape, column: number, record: object, put: (place: Place) => void): void {
    const { index, indexPlace } = shape;
    const attribute = column === INDEX_COLUMN ? (index as Attribute) : shape.columns[column];
    put((column === INDEX_COLUMN ? indexPlace : shape.place) as Place);
    this.pooled.set(attribute, { shape, column, record });
    listenable(attribute).addEventListener?.('dispose', this.onAttributeDisposed);
    if (column !== INDEX_COLUMN) shape.ready |= 1 << column;
    else if (index && indexPlace) {
      shape.indexBinding = indexPlace.page.asIndex(indexFormatOf(index));
      shape.firstIndex = (4 * indexPlace.first) / index.array.BYTES_PER_ELEMENT;
    }
  }

  private leavePool(shape: Shape): void {
    this.handBack(shape);
    this.pool.submitCopies();
    shape.poolFrom = this.frame + SETTLING_FRAMES * 2 ** shape.departures++;
  }

  /** The copies are still to be submitted. */
  private handBack(shape: Shape): void {
    const { _attributes: attributes, _geometries: geometries, backend } = this.insides;
    for (const [k, attribute] of shape.stored().entries()) {
      const pooled = this.pooled.get(attribute);
      if (pooled?.shape !== shape) continue;
      this.forget(attribute);
      // The renderer has been disposed of.
      if (!geometries.has(shape.geometry)) continue;
      const isIndex = pooled.column === INDEX_COLUMN;
      const buffer = this.pool.copyOut(
        (isIndex ? shape.indexPlace : shape.place) as Place,
        isIndex ? 0 : k,
        Reflect.get(attribute, 'name') ?? '',
      );
      // three.js takes a buffer that is there for its own, and would only think it newer than it is.
      Object.assign(backend.get(attribute), pooled.record, { buffer });
      attributes.update(attribute, isIndex ? AttributeType.INDEX : AttributeType.VERTEX);
      attributes.get(attribute).version = shape.versions[k];
    }
    for (const place of [shape.place, shape.indexPlace]) if (place) this.pool.giveBack(place);
    shape.place = shape.indexPlace = shape.bounds = null;
    shape.ready = 0;
    shape.geometry.removeEventListener('dispose', this.onGeometryDisposed);
  }

  private forget(attribute: Attribute): void {
    this.pooled.delete(attribute);
    listenable(attribute).removeEventListener?.('dispose', this.onAttributeDisposed);
  }

  /** For a shape whose attributes have changed. */
  private unsettle(shape: Shape): void {
    if (shape.place) this.leavePool(shape);
    shape.poolFrom = this.frame + SETTLING_FRAMES * 2 ** shape.departures;
    shape.ready = 0;
    this.measurer.forget(shape, this.frame);
  }

  private readonly onGeometryDisposed = ({ target }: { target: BufferGeometry }): void => {
    const shape = this.shapeOf(target);
    for (const each of shape.stored()) this.forget(each);
    this.unsettle(shape);
  };

  private readonly onAttributeDisposed = ({ target }: { target: Attribute }): void => {
    const { shape } = this.pooled.get(target) as Pooled;
    this.forget(target);
    this.unsettle(shape);
  };

  private hook(): void {
    const { _attributes: attributes, backend } = this.insides;
    const release = (attribute: Attribute) => {
      const shape = this.pooled.get(attribute)?.shape;
      if (shape) this.leavePool(shape);
    };
    this.unwraps = [
      wrap(attributes, 'update', (inner) => (attribute, type) => {
        release(attribute);
        inner.call(attributes, attribute, type);
      }),
      wrap(backend, 'getArrayBufferAsync', (inner) => (attribute, ...rest) => {
        release(storedOf(attribute));
        return inner.call(backend, attribute, ...rest);
      }),
    ];
  }
}

type Listen = (type: 'dispose', listener: (event: { target: Attribute }) => void) => void;

/** An interleaved buffer has no events. */
const listenable = (attribute: Attribute) => attribute as { addEventListener?: Listen; removeEventListener?: Listen };

function inWholeWords({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(buffer as ArrayBuffer, byteOffset, byteLength);
  if (byteLength % 4 === 0) return bytes;
  const padded = new Uint8Array(byteLength + 2);
  padded.set(bytes);
  return padded;
}
