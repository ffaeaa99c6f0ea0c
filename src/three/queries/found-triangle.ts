// The GPU chooses a triangle. All else is worked out from it in float64, one at a time and in the same scratch objects,
// since a call may have a million.
import { Matrix4, Triangle, Vector3 } from 'three/webgpu';
import type { PackedRays } from './arguments.js';
import { matrixOf, type SceneParts } from './parts.js';
import type { Surface } from './surface.js';

/** What the GPU found. `u` and `v` are the weights of the second and third corners. */
export interface Find {
  part: number;
  triangle: number;
  distance: number;
  u: number;
  v: number;
}

/** Where the query starts, and for a ray where it goes. */
export const start = /* @__PURE__ */ new Vector3();
export const direction = /* @__PURE__ */ new Vector3();
/** The triangle in its mesh's space, the way from that to the world, and the triangle in the world less `start`. */
export const own = /* @__PURE__ */ new Triangle();
export const matrix = /* @__PURE__ */ new Matrix4();
export const seen = /* @__PURE__ */ new Triangle();
/** Those of the corners where a ray meets the plane; NaN if it does not. */
export const weights = /* @__PURE__ */ new Vector3();
const scratch = /* @__PURE__ */ new Vector3();

export function loadTriangle(
  parts: SceneParts,
  { part, triangle }: Find,
  starts: Float64Array,
  query: number,
): Surface {
  const owner = parts.owners[part];
  const placement = parts.placements[owner];
  const { positions, basis } = placement.surface;
  start.fromArray(starts, 3 * query);
  matrixOf(placement, part - parts.firstParts[owner], matrix);
  own.a.fromArray(positions, 3 * basis.indices[3 * triangle]);
  own.b.fromArray(positions, 3 * basis.indices[3 * triangle + 1]);
  own.c.fromArray(positions, 3 * basis.indices[3 * triangle + 2]);
  seen.a.copy(own.a).applyMatrix4(matrix).sub(start);
  seen.b.copy(own.b).applyMatrix4(matrix).sub(start);
  seen.c.copy(own.c).applyMatrix4(matrix).sub(start);
  return placement.surface;
}

/** Gives the distance to the loaded triangle's plane, and sets `direction` and `weights`. */
export function meetPlane({ directions }: PackedRays, query: number): number {
  direction.fromArray(directions, 3 * query);
  const distance = Math.max(seen.getNormal(scratch).dot(seen.a) / scratch.dot(direction), 0);
  if (!seen.getBarycoord(scratch.copy(direction).multiplyScalar(distance), weights)) weights.setScalar(Number.NaN);
  return distance;
}

export const leastWeight = () => Math.min(weights.x, weights.y, weights.z);
