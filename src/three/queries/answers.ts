// Says what the GPU found in three.js's terms.
import { type Intersection, Matrix3, type Mesh, Vector2, Vector3 } from 'three/webgpu';
import { readPosition } from '../attributes.js';
import type { PackedRays } from './arguments.js';
import {
  direction,
  type Find,
  leastWeight,
  loadTriangle,
  matrix,
  meetPlane,
  own,
  seen,
  start,
  weights,
} from './found-triangle.js';
import type { SceneParts } from './parts.js';
import type { Surface } from './surface.js';
import type { ClosestPoint, SceneItem } from './types.js';

/** A ray that meets the plane farther outside the triangle than this only grazes it, and the plane says little. */
const LEAST_WEIGHT = -1e-3;

const linear = /* @__PURE__ */ new Matrix3();
const blended = /* @__PURE__ */ new Vector3();
const value = /* @__PURE__ */ new Vector3();

export function itemOf({ placements, owners, firstParts }: SceneParts, part: number): SceneItem {
  const { object, matrices, batchIds } = placements[owners[part]];
  const instance = part - firstParts[owners[part]];
  if (batchIds) return { object, instanceId: batchIds[instance], batchId: batchIds[instance] };
  return matrices ? { object, instanceId: instance } : { object };
}

const faceIndexOf = ({ faces, triangles }: Surface, triangle: number) =>
  faces.drawn.nameOf(triangles[triangle]).faceIndex as number;

export function describeClosest(parts: SceneParts, find: Find, points: Float64Array, query: number): ClosestPoint {
  const faceIndex = faceIndexOf(loadTriangle(parts, find, points, query), find.triangle);
  const offset = seen.closestPointToPoint(value.set(0, 0, 0), new Vector3());
  // A matrix may flatten a triangle to a segment, for which three.js has no answer.
  value
    .addScaledVector(seen.a, 1 - find.u - find.v)
    .addScaledVector(seen.b, find.u)
    .addScaledVector(seen.c, find.v);
  if (!(offset.lengthSq() <= value.lengthSq() * (1 + 1e-6))) offset.copy(value);
  const distance = find.distance < 0 ? -offset.length() : offset.length();
  return { ...itemOf(parts, find.part), faceIndex, point: offset.add(start), distance };
}

export function describeHit(parts: SceneParts, find: Find, rays: PackedRays, query: number): Intersection {
  const surface = loadTriangle(parts, find, rays.origins, query);
  let distance = meetPlane(rays, query);
  const barycoord = weights.clone();
  if (!(leastWeight() >= LEAST_WEIGHT)) {
    distance = find.distance;
    barycoord.set(1 - find.u - find.v, find.u, find.v);
  }

  const { faces, basis, posed } = surface;
  const faceIndex = faceIndexOf(surface, find.triangle);
  const vertexAt = (corner: number) => faces.vertices[basis.indices[3 * find.triangle + corner]];
  const range = faces.ranges.find((each) => 3 * faceIndex + 3 > each.start && 3 * faceIndex + 3 <= each.end);
  const materialIndex = range?.materialIndex ?? 0;
  const face = { a: vertexAt(0), b: vertexAt(1), c: vertexAt(2), normal: own.getNormal(new Vector3()), materialIndex };
  const { object, instanceId, batchId } = itemOf(parts, find.part);
  const point = start.clone().addScaledVector(direction, distance);
  const hit: Intersection = { distance, point, object, face, barycoord, faceIndex };
  if (batchId !== undefined) hit.batchId = batchId;
  else if (instanceId !== undefined) hit.instanceId = instanceId;

  const { attributes } = posed.geometry;
  const blend = (name: string, sum: Vector3) =>
    sum
      .set(0, 0, 0)
      .addScaledVector(readVertex(posed, name, face.a), barycoord.x)
      .addScaledVector(readVertex(posed, name, face.b), barycoord.y)
      .addScaledVector(readVertex(posed, name, face.c), barycoord.z);
  if (attributes.uv?.array) hit.uv = new Vector2().copy(blend('uv', blended));
  if (attributes.uv1?.array) hit.uv1 = new Vector2().copy(blend('uv1', blended));
  if (attributes.normal?.array) {
    hit.normal = blend('normal', new Vector3());
    if (hit.normal.dot(direction.applyMatrix3(linear.setFromMatrix4(matrix).invert())) > 0) hit.normal.negate();
  }
  return hit;
}

/** Releases of three.js that have `getVertexAttribute` pose what `Raycaster` blends, and others do not. */
function readVertex(posed: Mesh, name: string, vertex: number): Vector3 {
  const { getVertexAttribute } = posed as {
    getVertexAttribute?(name: string, vertex: number, target: Vector3): Vector3;
  };
  return (
    getVertexAttribute?.call(posed, name, vertex, value) ?? readPosition(posed.geometry.attributes[name], vertex, value)
  );
}
