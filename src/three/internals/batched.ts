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
  type Texture,
} from 'three/webgpu';
import type { RecordedDraw } from '../../engines/recording/pass.js';
import type { Places, Run } from '../../engines/types.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { wrap } from '../../engines/wrap.js';
import { materialsOf } from '../objects.js';
import { boundTexture, type RenderObject, resourceOf } from './backend.js';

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
  /** The ids, before r188 gave each depth of nested renders its own. */
  _indirectTexture: DataTexture;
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
    ids?: DataTexture,
  ): void;
}

/** The instances of one geometry, which stand together in the order. */
interface GeometryRun {
  id: number;
  count: number;
  geometry: GeometryInfo;
}

export type Grouper = ReturnType<typeof createGrouper>;

/** Older releases, which must be able to load this entry, have no such export. */
const MaterialBlending = 6;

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

/** This is normal, and needs no remedy. */
export const FEW_SHARE = 'few of its instances share a geometry, so three.js culls them itself, which is quicker.';
/** How often three.js's own shader for a batch names the instance index. */
const STOCK_INDEX_READS = 1;

function materialObstacle(material: Material): string | null {
  if (needsOrder(material)) return ORDER_SHOWS;
  return Reflect.get(material, 'wireframe')
    ? 'it is a wireframe, so three.js culls its instances itself. Turn wireframe off.'
    : null;
}

/** Why a batch cannot be grouped for this draw, with the remedy. */
export function drawObstacle(draw: RenderObject): string | null {
  const { material, renderer } = draw;
  const blendModes = [renderer.getMRT(), Reflect.get(material, 'mrtNode')].flatMap((mrt) =>
    Object.values<{ blending: number }>(mrt?.blendModes ?? {}),
  );
  if (blendModes.some(({ blending }) => blending !== NoBlending && blending !== MaterialBlending))
    return 'an output of its pass blends, so the order of its instances shows, and three.js culls them itself. Turn that blending off.';
  return materialObstacle(material) ?? indexObstacle(draw.getNodeBuilderState());
}

const indexObstacles = /* @__PURE__ */ new WeakMap<object, string | null>();

function indexObstacle(shaders: { vertexShader: string }): string | null {
  if (!indexObstacles.has(shaders)) {
    const reads = shaders.vertexShader.match(/\binstanceIndex\b(?!\s*:)/g)?.length ?? 0;
    const reason =
      'its shader reads instanceIndex, which follows the order of its instances. Read batchIndirectIndex instead.';
    indexObstacles.set(shaders, reads > STOCK_INDEX_READS ? reason : null);
  }
  return indexObstacles.get(shaders) as string | null;
}

/** Why a batch is better left to three.js. */
export function batchObstacle(mesh: BatchedMesh): string | null {
  const { _instanceInfo: instances, _geometryInfo: geometries } = mesh as unknown as BatchInsides;
  const obstacle = mesh.customSort ? ORDER_SHOWS : materialsOf(mesh).map(materialObstacle).find(Boolean);
  if (obstacle) return obstacle;
  return geometries.length > FEW_RUNS && instances.length < LEAST_RUN * geometries.length ? FEW_SHARE : null;
}

export function matricesOf(mesh: BatchedMesh): { texture: DataTexture; count: number } {
  const { _matricesTexture: texture, _instanceInfo: instances } = mesh as unknown as BatchInsides;
  return { texture, count: instances.length };
}

/** Groups the mesh's instances for each draw for which `shouldGroup()`, until `stop()`. */
export function createGrouper(mesh: BatchedMesh, shouldGroup: () => boolean) {
  const insides = mesh as unknown as BatchInsides;
  let order = new Uint32Array(0);
  /** By their first place in the order. */
  let runs: Map<number, GeometryRun> | undefined;
  /** Each depth of nested renders has its own texture of ids. */
  let filled = new WeakSet<Texture>();

  function group(): Map<number, GeometryRun> {
    const lists: number[][] = [];
    for (const [id, { visible, active, geometryIndex }] of insides._instanceInfo.entries()) {
      if (!visible || !active) continue;
      lists[geometryIndex] ??= [];
      lists[geometryIndex].push(id);
    }
    if (order.length !== mesh.maxInstanceCount) order = new Uint32Array(mesh.maxInstanceCount);
    filled = new WeakSet();
    insides._visibilityChanged = false;
    const grouped = new Map<number, GeometryRun>();
    let end = 0;
    lists.forEach((ids, id) => {
      grouped.set(end, { id, count: ids.length, geometry: insides._geometryInfo[id] });
      order.set(ids, end);
      end += ids.length;
    });
    return grouped;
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
    const indexBytes = geometry.index?.array.BYTES_PER_ELEMENT ?? 1;
    for (const [k, run] of [...runs.values()].entries()) {
      insides._mergedDrawStarts[k] = run.geometry.start * indexBytes;
      insides._mergedDrawCounts[k] = run.geometry.count;
      insides._mergedDrawInstanceCounts[k] = run.count;
    }
    insides._mergedDrawCount = runs.size;
    insides._multiDrawBytesPerElement = indexBytes;
  }

  const unwrap = wrap(insides, '_updateDrawParameters', (original) => (camera, geometry, material, format, ids) => {
    if (format === 'merged' && shouldGroup()) return updateDraws(geometry, ids ?? insides._indirectTexture);
    ungroup();
    original.call(mesh, camera, geometry, material, format, ids);
  });

  return {
    isGrouped: () => runs !== undefined,

    /** As the draw's own textures have them. Undefined if it binds others. */
    placesOf(draw: RenderObject, uploads: Uploads): Places | undefined {
      const [matrices, ids] = [
        (texture: Texture) => texture === insides._matricesTexture,
        (texture: Texture) => filled.has(texture),
      ].map((matches) => resourceOf(draw.renderer, boundTexture(draw, matches)));
      if (!matrices || !ids) return undefined;
      return {
        matrices: { contents: uploads.contentsOf(matrices), offset: 0, stride: 16 },
        order: { contents: uploads.contentsOf(ids), offset: 0, stride: 1 },
        matrixCount: insides._instanceInfo.length,
      };
    },

    /** The function holds for the draws that were made last. */
    runsNow(): (draw: RecordedDraw) => Run | undefined {
      const now = runs;
      return ({ firstInstance }) => {
        const run = now?.get(firstInstance);
        return run && { id: run.id, firstVertex: run.geometry.vertexStart, vertexCount: run.geometry.vertexCount };
      };
    },

    stop(): void {
      ungroup();
      unwrap();
    },
  };
}
