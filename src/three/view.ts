import type { Camera, Matrix4 } from 'three/webgpu';
import { mat4d } from 'wgpu-matrix';
import { type Frustum, type FrustumData, frustumFromMatrix, unitPlanes } from '../core/frustum.js';
import { dot, lengthOf } from '../core/vector.js';

// The rasteriser clips in float32, so it may draw a hair outside the true frustum. This shrinks clip
// space toward its middle by more than that.
const SIDE = 1 - 1e-5;
const DEPTH = 1e-6;
const WIDEN = [SIDE, 0, 0, 0, 0, SIDE, 0, 0, 0, 0, 1 - 2 * DEPTH, 0, 0, 0, DEPTH, 1];

/**
 * A camera's frustum in a mesh's own space, so that moving the mesh or its parents changes nothing for each
 * instance. It is grown by `padding`, in that space. Null if the matrices are too degenerate to have one.
 */
export function frustumIn(meshToWorld: Matrix4, camera: Camera, padding: number): Frustum | null {
  let world: FrustumData;
  try {
    const viewProjection = mat4d.multiply(camera.projectionMatrix.elements, camera.matrixWorldInverse.elements);
    world = frustumFromMatrix(mat4d.multiply(WIDEN, viewProjection)) as FrustumData;
  } catch {
    return null;
  }
  const columns = [0, 4, 8, 12].map((at) => meshToWorld.elements.slice(at, at + 4));
  // What three.js's own float32 transforms may lose far from the origin.
  const rounding = 2 ** -21 * (lengthOf(columns[3]) + lengthOf(camera.matrixWorld.elements.slice(12)));
  const local = world.planes.map((plane) =>
    columns.map((column) => dot(plane, column) + (plane[3] + rounding) * column[3]),
  );
  const planes = unitPlanes(local).map(([x, y, z, d]) => [x, y, z, d + padding]);
  return planes.length > 0 && planes.flat().every(Number.isFinite) ? ({ ...world, planes } as FrustumData) : null;
}
