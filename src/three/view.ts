import { mat4d } from 'wgpu-matrix';
import { type Frustum, type FrustumData, frustumFromMatrix, unitPlanes } from '../frustum/frustum.js';
import { dot } from '../math/vector.js';
import type { Placement } from './placement.js';

// The rasteriser clips in float32, so it may draw a hair outside the true frustum. This shrinks clip
// space toward its middle by more than that.
const SIDE = 1 - 1e-5;
const DEPTH = 1e-6;
const WIDEN = [SIDE, 0, 0, 0, 0, SIDE, 0, 0, 0, 0, 1 - 2 * DEPTH, 0, 0, 0, DEPTH, 1];

/**
 * A camera's frustum in a mesh's own space, so that moving the mesh or its parents changes nothing for each
 * instance. It is grown by `padding`. Null if the matrices are too degenerate to have one.
 */
export function frustumOf({ projection, toView, reach, outerScale }: Placement, padding: number): Frustum | null {
  let view: FrustumData;
  try {
    view = frustumFromMatrix(mat4d.multiply(WIDEN, Array.from(projection))) as FrustumData;
  } catch {
    return null;
  }
  const columns = [0, 4, 8, 12].map((at) => Array.from(toView).slice(at, at + 4));
  // What three.js's own float32 transforms may lose far from the origin.
  const rounding = 2 ** -21 * reach;
  const local = view.planes.map((plane) => {
    const [x, y, z, d] = columns.map((column) => dot(plane, column) + (plane[3] + rounding) * column[3]);
    // `d` is still in the view's units, and the normal's length is one of the mesh's.
    return [x, y, z, d + padding * Math.max(Math.hypot(x, y, z), outerScale)];
  });
  if (!local.flat().every(Number.isFinite)) return null;
  const planes = unitPlanes(local);
  return planes.length > 0 && planes.flat().every(Number.isFinite) ? ({ ...view, planes } as FrustumData) : null;
}

/** A frustum that keeps everything, for draws that are already recorded when their view proves wrong. */
export function unbounded(view: Frustum): Frustum {
  return { ...view, planes: [[1, 0, 0, 1e37]] } as FrustumData;
}
