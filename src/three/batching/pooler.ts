// Moves geometry into the pool, and out again. Whenever three.js wants a pooled attribute, it first gets back exactly what
// it had, or would have had, since the array may have changed meanwhile.
import type { BufferGeometry, WebGPURenderer } from 'three/webgpu';
import type { Place, Pool } from '../../engines/batches/pool.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { wrap } from '../../engines/wrap.js';
import { type Attribute, indexFormatOf, isWidened, storedOf } from '../attributes.js';
import { AttributeType, bufferOf, insidesOf } from '../internals/backend.js';
import type { Measurer } from './measurer.js';
import type { Layout, Shape } from './shapes.js';

/** A pooled attribute. `record` is what three.js's back end knew of it, besides its buffer. */
interface Pooled {
  shape: Shape;
  column: number;
  record: object;
}

const INDEX_COLUMN = -1;

export class Pooler {
  private readonly insides: ReturnType<typeof insidesOf>;
  private readonly pooled = new Map<Attribute, Pooled>();
  private readonly shapes = new WeakMap<BufferGeometry, Shape>();
  private unwraps: (() => void)[] = [];

  constructor(
    private readonly renderer: WebGPURenderer,
    private readonly pool: Pool,
    private readonly uploads: Uploads,
    private readonly measurer: Measurer,
    /** Is told of each shape that leaves the pool, and whether some of it was disposed of. */
    private readonly onLeft: (shape: Shape, isDisposed: boolean) => void,
  ) {
    this.insides = insidesOf(renderer);
  }

  /** Makes the first upload of some columns straight to the pool, if three.js would upload the arrays as they are. */
  write(shape: Shape, columns: number): boolean {
    const { index, vertexCount } = shape;
    const { strides } = (shape.layout as Layout).arena;
    const held = shape.place ? shape.ready : 0;
    const missing = [...shape.columns.keys()].filter((k) => columns & ~held & (1 << k));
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
    for (const k of missing) {
      const { array } = shape.columns[k];
      this.fill(shape, k, {}, (place) => this.pool.write(place, k, array as Uint8Array<ArrayBuffer>));
      this.measurer.measureArray(shape, k);
    }
    return true;
  }

  /** Starts to move what three.js has uploaded of a shape, if that is up to date. */
  copy(shape: Shape): boolean {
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

  /** No draw may await its submit. */
  finishCopies(shapes: Shape[]): void {
    this.pool.submitCopies();
    for (const shape of shapes) for (const each of shape.stored()) this.insides._attributes.delete(each);
  }

  /** Gives three.js what the pool has of a shape. */
  release(shape: Shape, isDisposed = false): void {
    this.handBack(shape);
    this.pool.submitCopies();
    this.onLeft(shape, isDisposed);
  }

  stop(): void {
    for (const { shape } of this.pooled.values()) this.handBack(shape);
    this.pool.submitCopies();
    for (const unwrap of this.unwraps.splice(0)) unwrap();
  }

  private isUploaded(attribute: Attribute): boolean {
    return this.insides._attributes.has(attribute);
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
    this.shapes.set(shape.geometry, shape);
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

  private readonly onGeometryDisposed = ({ target }: { target: BufferGeometry }): void => {
    const shape = this.shapes.get(target) as Shape;
    for (const each of shape.stored()) this.forget(each);
    this.release(shape, true);
  };

  private readonly onAttributeDisposed = ({ target }: { target: Attribute }): void => {
    const { shape } = this.pooled.get(target) as Pooled;
    this.forget(target);
    this.release(shape, true);
  };

  private hook(): void {
    const { _attributes: attributes, backend } = this.insides;
    const releaseShapeOf = (attribute: Attribute) => {
      const shape = this.pooled.get(attribute)?.shape;
      if (shape) this.release(shape);
    };
    this.unwraps = [
      wrap(attributes, 'update', (inner) => (attribute, type) => {
        releaseShapeOf(attribute);
        inner.call(attributes, attribute, type);
      }),
      wrap(backend, 'getArrayBufferAsync', (inner) => (attribute, ...rest) => {
        releaseShapeOf(storedOf(attribute));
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
