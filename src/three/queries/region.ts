// The part of the world that a camera sees in a rectangle.
import { type Camera, Vector3, WebGPUCoordinateSystem } from 'three/webgpu';
import { describe } from '../../arguments/values.js';
import { unitPlanes } from '../../frustum/frustum.js';
import { combine, type Triple } from '../../math/vector.js';
import type { Rectangle } from './types.js';

export interface Region {
  /** Up to six, with unit normals that point inward. */
  planes: number[][];
  /** The camera's place. */
  eye: Triple;
}

/** The rectangle's range along an axis, within the view. It is reversed if nothing is left. */
function rangeAlong(axis: 'x' | 'y', rectangle: Rectangle): [number, number] {
  const [from, to] = [rectangle?.min?.[axis], rectangle?.max?.[axis]];
  if (typeof from !== 'number' || typeof to !== 'number') {
    throw new TypeError(
      `rectangle is ${describe(rectangle)}; pass a THREE.Box2 in normalised device coordinates, from -1 to 1 with y up.`,
    );
  }
  if (Number.isNaN(from) || Number.isNaN(to))
    throw new RangeError(`rectangle has a NaN in ${axis}; pass numbers from -1 to 1.`);
  const isEmptyBox = from === Infinity && to === -Infinity;
  return isEmptyBox ? [1, -1] : [Math.max(Math.min(from, to), -1), Math.min(Math.max(from, to), 1)];
}

/** Null if none of the rectangle is in the view. */
export function regionOf(camera: Camera, rectangle: Rectangle): Region | null {
  if (!camera?.isCamera) throw new TypeError(`camera is ${describe(camera)}; pass a THREE.Camera.`);
  const [[left, right], [bottom, top]] = [rangeAlong('x', rectangle), rangeAlong('y', rectangle)];
  camera.updateWorldMatrix(true, false);
  const m = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse).elements;
  if (!m.every(Number.isFinite))
    throw new RangeError('camera has a matrix that is not finite; check its position, aspect, near and far.');
  if (left > right || bottom > top) return null;
  const [x, y, z, w] = [0, 1, 2, 3].map((row) => [m[row], m[row + 4], m[row + 8], m[row + 12]]);
  const leastDepth = camera.reversedDepth || camera.coordinateSystem === WebGPUCoordinateSystem ? 0 : -1;
  const between = (row: number[], least: number, most: number) => [
    combine(row, 1, w, -least),
    combine(row, -1, w, most),
  ];
  return {
    planes: unitPlanes([...between(x, left, right), ...between(y, bottom, top), ...between(z, leastDepth, 1)]),
    eye: new Vector3().setFromMatrixPosition(camera.matrixWorld).toArray(),
  };
}
