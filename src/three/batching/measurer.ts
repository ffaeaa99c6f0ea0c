// Bounds a batched geometry's positions as the GPU holds them, wherever that is.
import type { WebGPURenderer } from 'three/webgpu';
import type { Place } from '../../engines/batches/pool.js';
import type { Bounds } from '../../engines/box.js';
import { measurePositions } from '../../engines/positions.js';
import { Contents } from '../../engines/uploads/contents.js';
import { createReadBack } from '../../engines/uploads/read-back.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { isWidened, storedOf, type VertexAttribute } from '../attributes.js';
import { insidesOf, resourceOf } from '../internals/backend.js';
import type { Layout, Shape } from './shapes.js';

/** A geometry that changes is measured only once it has stopped, for this many frames. */
const STILL_FRAMES = 8;

function formatOf(position: VertexAttribute): GPUVertexFormat {
  const [, type = '', bits] = /^(Float|Int|Uint)(\d+)/.exec(position.array.constructor.name) ?? [];
  const isHalf = 'isFloat16BufferAttribute' in position && bits === '16';
  const kind =
    type === 'Float' || isHalf ? 'float' : `${type === 'Int' ? 's' : 'u'}${position.normalized ? 'norm' : 'int'}`;
  return `${kind}${isWidened(position) ? 32 : bits}x${position.itemSize}` as GPUVertexFormat;
}

const positionColumnOf = ({ columns, geometry }: Shape) => columns.indexOf(storedOf(geometry.attributes.position));

function measure(shape: Shape, contents: Contents, firstVertex: number): Bounds {
  const { position } = shape.geometry.attributes;
  const offset = 'data' in position ? position.offset * position.array.BYTES_PER_ELEMENT : 0;
  const stride = (shape.layout as Layout).arena.strides[positionColumnOf(shape)];
  const stored = { contents, offset, stride, format: formatOf(position) };
  return measurePositions(stored, firstVertex, firstVertex + position.count);
}

export class Measurer {
  private readonly readBack: ReturnType<typeof createReadBack>;

  constructor(
    private readonly renderer: WebGPURenderer,
    private readonly uploads: Uploads,
  ) {
    this.readBack = createReadBack(insidesOf(renderer).backend.device);
  }

  forget(shape: Shape, frame: number): void {
    shape.bounds = shape.measured = null;
    shape.measureFrom = frame + STILL_FRAMES;
  }

  /** For a column whose array has just been written to the pool. */
  measureArray(shape: Shape, column: number): void {
    if (column !== positionColumnOf(shape)) return;
    const { buffer, byteOffset, byteLength } = shape.columns[column].array;
    const [whole, start] =
      byteOffset % 4 ? [buffer.slice(byteOffset, byteOffset + byteLength), 0] : [buffer, byteOffset];
    shape.bounds = measure(shape, Contents.of(new Uint32Array(whole, start, byteLength / 4)), 0);
  }

  /** Forgets the bounds of a shape whose buffer has been replaced or written. */
  checkBuffer(shape: Shape, frame: number): void {
    const { measured } = shape;
    if (measured && (measured.version !== shape.measuredVersion || measured !== this.contentsOf(shape)))
      this.forget(shape, frame);
  }

  /** For a shape in three.js's buffers. Positions whose upload was not seen are read back, and measured in a later frame. */
  measureBuffer(shape: Shape, frame: number): void {
    if (shape.measured || frame < shape.measureFrom) return;
    const contents = this.contentsOf(shape);
    if (contents && this.uploads.claimIfStill(contents)) this.measureIfKnown(shape);
  }

  measureIfKnown(shape: Shape): void {
    const contents = this.contentsOf(shape);
    if (!contents?.words) {
      if (contents !== shape.measured) shape.bounds = null;
      return;
    }
    shape.bounds = measure(shape, contents, 0);
    shape.measured = contents;
    shape.measuredVersion = contents.version;
  }

  /** Reads back the pages of those that have no bounds. */
  async measurePooled(shapes: Shape[]): Promise<void> {
    const unknown = shapes.filter((shape) => !shape.bounds && shape.ready & (1 << positionColumnOf(shape)));
    if (unknown.length === 0) return;
    const places = unknown.map(({ place }) => place);
    const bufferOf = (shape: Shape) =>
      (shape.place as Place).page.bindings[positionColumnOf(shape)]?.buffer as GPUBuffer;
    const buffers = [...new Set(unknown.map(bufferOf))];
    // A lost device is three.js's to report.
    const copies = (await this.readBack(buffers).catch(() => [])).map(Contents.of);
    for (const [k, shape] of unknown.entries()) {
      const { place } = shape;
      if (place && place === places[k] && copies.length > 0 && shape.isUnchanged())
        shape.bounds = measure(shape, copies[buffers.indexOf(bufferOf(shape))], place.first);
    }
  }

  private contentsOf({ geometry }: Shape): Contents | undefined {
    const buffer = resourceOf(this.renderer, storedOf(geometry.attributes.position));
    return buffer && this.uploads.contentsOf(buffer);
  }
}
