// Says where a mesh puts which of its surfaces, by the rules of its `raycast`.
import {
  BackSide,
  type BatchedMesh,
  FrontSide,
  type Material,
  Matrix4,
  type Mesh,
  type Object3D,
  type TypedArray,
} from 'three/webgpu';
import { Side } from '../../arguments/meshes.js';
import { roundUp } from '../../gpu/device.js';
import { rangeOf } from '../attributes.js';
import { isBatched, isInstanced } from '../objects.js';
import { geometryIdOf } from '../overlaps/pieces.js';
import { areEqual } from './stamps.js';
import type { FaceRange, Surface } from './surface.js';
import type { SurfaceCache } from './surface-cache.js';

/** One surface of an object, once or for each of some instances. */
export interface Placement {
  object: Mesh;
  surface: Surface;
  side: number;
  world: Matrix4;
  /** The instances' matrices and, in a batch, their ids. */
  matrices: TypedArray | null;
  batchIds: Uint32Array | null;
}

/** It gets the object's own matrices, which may change later. */
export type Place = (placement: Placement) => void;

const areAlike = (a: TypedArray | null, b: TypedArray | null) => (a && b ? areEqual(a, b) : a === b);

export function isSamePlacement(a: Placement, b: Placement): boolean {
  return (
    a.object === b.object &&
    a.surface === b.surface &&
    a.side === b.side &&
    a.world.equals(b.world) &&
    areAlike(a.matrices, b.matrices) &&
    areAlike(a.batchIds, b.batchIds)
  );
}

export function copyOfPlacement(placement: Placement): Placement {
  return { ...placement, world: placement.world.clone(), matrices: placement.matrices?.slice() ?? null };
}

/** A wide line is a mesh too, but its geometry is only the pattern of a segment. */
export function hasFaces(object: Object3D): object is Mesh {
  const { isMesh, geometry } = object as Mesh;
  return Boolean(isMesh && geometry) && !('isLineSegmentsGeometry' in geometry);
}

const sideOf = ({ side }: Material) => (side === FrontSide ? Side.FRONT : side === BackSide ? Side.BACK : Side.BOTH);

/** `Raycaster` tries a triangle of which only the first corner is in the range. */
function faceRange({ first, count }: { first: number; count: number }, materialIndex = 0): FaceRange {
  return { start: first, end: first + roundUp(count, 3), topology: 'triangles', materialIndex };
}

/** Rays need a surface for each side that the materials have. Other queries need one, or its inside would leak. */
export function placeMesh(object: Mesh, cache: SurfaceCache, bySide: boolean, place: Place): void {
  const { geometry, material, matrixWorld: world } = object;
  if (!material || !geometry.attributes.position?.array || (geometry.index && !geometry.index.array)) return;
  if (isBatched(object)) {
    if (!Array.isArray(material)) placeBatch(object, sideOf(material), cache, place);
    return;
  }
  const matrices = isInstanced(object) ? object.instanceMatrix.array.subarray(0, 16 * Math.max(object.count, 0)) : null;
  if (!Array.isArray(material)) {
    const surface = cache.surfaceOf(object, 'whole', () => [faceRange(rangeOf(geometry, null))]);
    place({ object, surface, side: sideOf(material), world, matrices, batchIds: null });
    return;
  }
  const { groups } = geometry;
  const sides = groups.map(({ materialIndex = -1 }) => material[materialIndex] && sideOf(material[materialIndex]));
  const used = [...groups.keys()].filter((id) => sides[id] !== undefined);
  const distinct = [...new Set(used.map((id) => sides[id]))];
  for (const side of bySide ? distinct : distinct.slice(0, 1)) {
    const ids = used.filter((id) => !bySide || sides[id] === side);
    const rangesOf = () => ids.map((id) => faceRange(rangeOf(geometry, groups[id]), groups[id].materialIndex));
    place({ object, surface: cache.surfaceOf(object, ids.join(), rangesOf), side, world, matrices, batchIds: null });
  }
}

const lastIds = /* @__PURE__ */ new WeakMap<BatchedMesh, number[]>();

/** To ask about a deleted instance is slow, so the gaps are searched only when an instance is missing. */
function instanceIdsOf(batch: BatchedMesh): number[] {
  const exists = (id: number) => geometryIdOf(batch, id) !== undefined;
  let ids = lastIds.get(batch)?.filter(exists) ?? [];
  if (ids.length < batch.instanceCount) ids = [];
  for (let id = 0; ids.length < batch.instanceCount && id < batch.maxInstanceCount; id++) if (exists(id)) ids.push(id);
  lastIds.set(batch, ids);
  return ids;
}

function placeBatch(batch: BatchedMesh, side: number, cache: SurfaceCache, place: Place): void {
  const idsByGeometry = new Map<number, number[]>();
  for (const id of instanceIdsOf(batch)) {
    const geometryId = batch.getGeometryIdAt(id);
    if (!batch.getVisibleAt(id)) continue;
    if (!idsByGeometry.has(geometryId)) idsByGeometry.set(geometryId, []);
    idsByGeometry.get(geometryId)?.push(id);
  }
  const matrix = new Matrix4();
  for (const [geometryId, batchIds] of idsByGeometry) {
    const matrices = new Float32Array(16 * batchIds.length);
    for (let k = 0; k < batchIds.length; k++) batch.getMatrixAt(batchIds[k], matrix).toArray(matrices, 16 * k);
    const surface = cache.surfaceOf(batch, geometryId, () => {
      const { start = 0, count = 0 } = batch.getGeometryRangeAt(geometryId) ?? {};
      return [faceRange({ first: start, count })];
    });
    place({ object: batch, surface, side, world: batch.matrixWorld, matrices, batchIds: new Uint32Array(batchIds) });
  }
}
