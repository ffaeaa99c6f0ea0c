// A BatchedMesh draws each run of instances with one geometry in one call. three.js sorts them by depth, which breaks the
// runs up. Here they are grouped by geometry instead, once for each change, and culled on the GPU.
import {
  type BatchedMesh,
  type BufferGeometry,
  type Camera,
  type DataTexture,
  LessDepth,
  LessEqualDepth,
  type Material,
  NoBlending,
  NormalBlending,
  type WebGPURenderer,
} from 'three/webgpu';
import type { KnownInstances } from '../../engines/extent.js';
import { type ByMatrices, type Items, MATRIX_BYTES } from '../../engines/job.js';
import { wrap } from '../../engines/wrap.js';
import { insidesOf } from '../backend.js';
import { materialsOf } from '../objects.js';
import { type Bounds, boundsOf, rangeOf } from './geometry-bounds.js';
import { createMemo } from './memo.js';

interface GeometryInfo {
  start: number;
  count: number;
  vertexStart: number;
  vertexCount: number;
}

interface BatchInsides {
  _instanceInfo: { visible: boolean; active: boolean; geometryIndex: number }[];
  _geometryInfo: GeometryInfo[];
  _matricesTexture: DataTexture;
  _visibilityChanged: boolean;
  _mergedDrawCount: number;
  _mergedDrawStarts: Int32Array;
  _mergedDrawCounts: Int32Array;
  _mergedDrawInstanceCounts: Int32Array;
  _multiDrawBytesPerElement: number;
  _updateDrawParameters(
    camera: Camera,
    geometry: BufferGeometry,
    material: Material,
    format: string,
    ids: DataTexture,
  ): void;
}

/** The instances of one geometry, which stand together in the order. */
interface Run {
  firstId: number;
  count: number;
  geometry: GeometryInfo;
  rememberBounds: ReturnType<typeof createMemo<Bounds | string>>;
}

export type Grouper = ReturnType<typeof createGrouper>;

/** With fewer instances of each geometry than this, the draws that three.js saves on the CPU are worth more. */
const LEAST_RUN = 4;
/** Up to this many geometries, the draws are too few for that to matter. */
const FEW_RUNS = 16;

function needsOrder(material: Material): boolean {
  const { transparent, opacity, blending, depthTest, depthWrite, depthFunc, stencilWrite } = material;
  // An override material's flag is left neither true nor false, and three.js then blends.
  const isClear = transparent || (transparent !== false && (opacity < 1 || Reflect.get(material, 'opacityNode')));
  const blends = blending !== NoBlending && (isClear || blending !== NormalBlending);
  return (
    blends || stencilWrite || !depthTest || !depthWrite || (depthFunc !== LessDepth && depthFunc !== LessEqualDepth)
  );
}

const ORDER_SHOWS =
  'the order of its instances shows, so three.js sorts and culls them itself. Use an opaque material, and no customSort.';

/** Why a batch that is drawn with this material cannot be grouped, with the remedy. */
export function materialObstacle(material: Material): string | null {
  if (needsOrder(material)) return ORDER_SHOWS;
  return Reflect.get(material, 'wireframe')
    ? 'it is a wireframe, so three.js culls its instances itself. Turn wireframe off.'
    : null;
}

/** Why a batch is better left to three.js, with the remedy. */
export function batchObstacle(mesh: BatchedMesh): string | null {
  const { _instanceInfo: instances, _geometryInfo: geometries } = mesh as unknown as BatchInsides;
  const obstacle = mesh.customSort ? ORDER_SHOWS : materialsOf(mesh).map(materialObstacle).find(Boolean);
  if (obstacle) return obstacle;
  if (geometries.length > FEW_RUNS && instances.length < LEAST_RUN * geometries.length)
    return 'few of its instances share a geometry, so three.js culls them itself. Nothing need be done.';
  return null;
}

export function knownInstancesOf(mesh: BatchedMesh): Pick<KnownInstances, 'matrices' | 'version' | 'count'> {
  const { _matricesTexture: texture, _instanceInfo: instances } = mesh as unknown as BatchInsides;
  return { matrices: texture.image.data as Float32Array, version: texture.version, count: instances.length };
}

/** Groups the mesh's instances whenever `shouldGroup()`, until `stop()`. */
export function createGrouper(renderer: WebGPURenderer, mesh: BatchedMesh, shouldGroup: () => boolean) {
  const insides = mesh as unknown as BatchInsides;
  const boundsMemos = new WeakMap<GeometryInfo, Run['rememberBounds']>();
  let order = new Uint32Array(0);
  let orderVersion = 0;
  let runs: Run[] | undefined;
  /** Each depth of nested renders has its own texture of ids. */
  let filled = new WeakSet<DataTexture>();

  function group(): Run[] {
    const lists: number[][] = [];
    for (const [id, { visible, active, geometryIndex }] of insides._instanceInfo.entries()) {
      if (!visible || !active) continue;
      lists[geometryIndex] ??= [];
      lists[geometryIndex].push(id);
    }
    if (order.length !== mesh.maxInstanceCount) order = new Uint32Array(mesh.maxInstanceCount);
    orderVersion++;
    filled = new WeakSet();
    insides._visibilityChanged = false;
    let end = 0;
    return lists.flatMap((ids, geometryIndex) => {
      const geometry = insides._geometryInfo[geometryIndex];
      const rememberBounds = boundsMemos.get(geometry) ?? createMemo();
      boundsMemos.set(geometry, rememberBounds);
      order.set(ids, end);
      end += ids.length;
      return { firstId: end - ids.length, count: ids.length, geometry, rememberBounds };
    });
  }

  function ungroup(): void {
    if (runs) insides._visibilityChanged = true;
    runs = undefined;
  }

  function updateDraws(geometry: BufferGeometry, ids: DataTexture): void {
    if (!runs || insides._visibilityChanged || order.length !== mesh.maxInstanceCount) runs = group();
    if (!filled.has(ids)) {
      (ids.image.data as Uint32Array).set(order);
      ids.needsUpdate = true;
      filled.add(ids);
    }
    // These are three.js's own draws, for a call that turns out not to be cullable.
    const indexBytes = geometry.index?.array.BYTES_PER_ELEMENT ?? 1;
    for (const [k, run] of runs.entries()) {
      insides._mergedDrawStarts[k] = run.geometry.start * indexBytes;
      insides._mergedDrawCounts[k] = run.geometry.count;
      insides._mergedDrawInstanceCounts[k] = run.count;
    }
    insides._mergedDrawCount = runs.length;
    insides._multiDrawBytesPerElement = indexBytes;
  }

  const unwrap = wrap(insides, '_updateDrawParameters', (original) => (camera, geometry, material, format, ids) => {
    if (format === 'merged' && !materialObstacle(material) && shouldGroup()) return updateDraws(geometry, ids);
    ungroup();
    original.call(mesh, camera, geometry, material, format, ids);
  });

  return {
    /** Undefined while three.js has the order. */
    runs: () => runs,

    /** `whole` stands for the present positions. A string says why there are no places, with the remedy. */
    placesOf({ geometry, rememberBounds }: Run, whole: Bounds): ByMatrices | string {
      const { vertexStart, vertexCount } = geometry;
      const { position } = mesh.geometry.attributes;
      const bounds = rememberBounds([whole, vertexStart, vertexCount], () =>
        boundsOf(rangeOf(position, vertexStart, vertexCount)),
      );
      if (typeof bounds === 'string') return bounds;
      const texture = insides._matricesTexture;
      if (insidesOf(renderer)._textures.get(texture).version !== texture.version)
        return 'its matrices have changed, but three.js still draws the old ones. Set static to false for a frame.';
      const items = (contents: Items['contents'], stride: number, version: number) => ({
        contents,
        offset: 0,
        stride,
        version: () => version,
      });
      return {
        box: bounds.box,
        matrices: items(texture.image.data as Float32Array, MATRIX_BYTES, texture.version),
        order: items(order, 4, orderVersion),
      };
    },

    stop(): void {
      ungroup();
      unwrap();
    },
  };
}
