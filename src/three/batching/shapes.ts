// Follows geometries: their attributes, and which of them one pipeline can draw.
import { type BufferAttribute, type BufferGeometry, DynamicDrawUsage } from 'three/webgpu';
import type { Run } from '../../engines/batches/batch.js';
import { type Arena, createArena, type Place } from '../../engines/batches/pool.js';
import type { Bounds } from '../../engines/box.js';
import type { IndexBinding } from '../../engines/recording/pass.js';
import type { Contents } from '../../engines/uploads/contents.js';
import {
  type Attribute,
  isPerInstance,
  isStorage,
  isWidened,
  layoutOf,
  storedOf,
  strideOf,
  type VertexAttribute,
} from '../attributes.js';
import { LEFT } from './reasons.js';

/** Geometries with the same attributes, stored alike. Each buffer that those are in is a column. */
export interface Layout {
  id: number;
  arena: Arena;
  /** How many geometries have had it. */
  shapeCount: number;
}

/** A set of columns is a mask of 31 bits. */
const MOST_COLUMNS = 31;

/** What is known of one geometry. */
export class Shape {
  /** Null if there is an obstacle. */
  layout: Layout | null = null;
  obstacle: string | null = null;
  /** The check at which that was last looked at. */
  check = -1;
  columns: Attribute[] = [];
  index: BufferAttribute | null = null;
  /** Its attributes' versions, by column, and then that of the index. */
  versions: number[] = [];
  private names: string[] = [];
  private attributes: VertexAttribute[] = [];
  private stamp = 0;

  // Where the GPU has it. `storage.ts`, with its pooler and measurer, looks after these.
  vertices: Run['vertices'] = [];
  indexBinding: IndexBinding | null = null;
  firstIndex = 0;
  baseVertex = 0;
  /** The columns that `vertices` has. */
  ready = 0;
  /** Null while it is in three.js's buffers. */
  place: Place | null = null;
  indexPlace: Place | null = null;
  /** three.js's count of deleted buffers, when its own were looked up. */
  disposeVersion = -1;
  /** It is not pooled before this frame, nor measured before that. */
  poolFrom = 0;
  measureFrom = 0;
  /** How often it has had to leave the pool. */
  departures = 0;
  /** Of the positions that the GPU has; null while those are unknown. */
  bounds: Bounds | null = null;
  /** What they were measured in, if that is one of three.js's buffers, and its version then. */
  measured: Contents | null = null;
  measuredVersion = 0;

  constructor(readonly geometry: BufferGeometry) {}

  get vertexCount(): number {
    return this.geometry.attributes.position.count;
  }

  isUnchanged(): boolean {
    const { geometry, names, attributes } = this;
    const current = geometry.attributes;
    let k = 0;
    for (const name in current) if (name !== names[k] || current[name] !== attributes[k++]) return false;
    return k === names.length && geometry.index === this.index && this.stamp === this.stampNow();
  }

  /** Returns the key of its layout, or null. */
  reread(): string | null {
    const { geometry } = this;
    this.names = Object.keys(geometry.attributes);
    this.attributes = Object.values(geometry.attributes);
    this.index = geometry.index;
    const sorted = this.names.toSorted().map((name) => [name, geometry.attributes[name]] as const);
    this.columns = [...new Set(sorted.map(([, attribute]) => storedOf(attribute)))];
    this.versions = this.stored().map(({ version }) => version);
    this.stamp = this.stampNow();
    this.obstacle = obstacleIn(geometry, this.stored());
    if (this.obstacle) return null;
    return sorted.map(([name, each]) => `${name} ${this.columns.indexOf(storedOf(each))} ${layoutOf(each)}`).join();
  }

  /** Its columns, and then any index. */
  stored(): Attribute[] {
    return this.index ? [...this.columns, this.index] : this.columns;
  }

  /** Versions only rise, so their sum tells of any upload. The rest count by factors that no sum of versions can make up. */
  private stampNow(): number {
    const { columns, index, geometry } = this;
    let sum = (index ? stampOf(index) : 0) + (geometry.indirect ? Math.SQRT2 : 0);
    for (const _ in geometry.morphAttributes) sum += Math.LN2;
    for (let k = 0; k < columns.length; k++) sum += stampOf(columns[k]);
    return sum;
  }
}

const stampOf = ({ version, count, usage }: Attribute) => version + count * Math.PI + usage * Math.E;

function obstacleIn(geometry: BufferGeometry, stored: Attribute[]): string | null {
  const { attributes, morphAttributes, indirect } = geometry;
  if ('isInstancedBufferGeometry' in geometry) return LEFT.notMesh;
  if (Object.keys(morphAttributes).length > 0) return LEFT.posed;
  const isUnusual = (each: Attribute) => isStorage(each) || isPerInstance(each) || !each.array;
  if (!attributes.position || indirect || stored.length > MOST_COLUMNS || stored.some(isUnusual))
    return LEFT.unusualGeometry;
  // three.js uploads these at times of its own choosing.
  return stored.some(({ usage }) => usage === DynamicDrawUsage) ? LEFT.dynamicGeometry : null;
}

export function createLayout(id: number, { columns }: Shape): Layout {
  const strides = columns.map((column) =>
    'itemSize' in column && isWidened(column) ? 4 * column.itemSize : strideOf(column),
  );
  return { id, arena: createArena(strides), shapeCount: 0 };
}
