// Turns a scene's float64 into the float32 that the passes take, with as little loss as can be, and measures the loss.
import { Box3, Vector3 } from 'three/webgpu';
import { lengthOf, type Triple } from '../../math/vector.js';
import type { Gathered, Part } from './gather.js';
import { chooseOrigin, roundNear, type Spot } from './origin.js';

/** A scene as the passes take it: the inputs of `fitBounds` and `transformBounds`. */
export interface Parts {
  parts: Part[];
  /** The distinct meshes, as packed positions. One that lies far from its own origin is moved there, and its matrices undo that. */
  meshes: Float32Array[];
  /** For each part, its mesh, and the matrix from that to the world less `origin`. */
  boundsIndex: Uint32Array;
  matrices: Float32Array;
  /** The point in the world that float32 results are relative to. It is 0, 0, 0 unless that would cost precision. */
  origin: [number, number, number];
  /** `matrices` before `origin` was taken off and they were rounded. */
  worldMatrices: Float64Array;
}

export interface Rounded {
  collected: Parts;
  /** For each part, how far along x, y and z rounding may have moved a vertex. */
  errors: Float64Array;
  spots: Spot[];
}

export interface RoundedMesh {
  positions: Float32Array;
  /** What was taken off each vertex. */
  shift: Triple;
  /** The box around what is left, and the most that rounding changed along each axis. */
  center: Triple;
  sides: Triple;
  error: Triple;
}

/** How many times its size a mesh may lie from its own origin. One that float32 holds exactly loses only in the fit. */
const FARTHEST = { exact: 256, inexact: 2 };
/** Bounds the float64 rounding of a few sums and products, as a share of their terms. */
const FLOAT64_ERROR = 2 ** -50;
/** A lone point has no size to judge its rounding by, so it counts as one unit. */
const POINT_SIZE = 1;

export function roundParts({ meshes: unrounded, parts }: Gathered): Rounded {
  const meshes = unrounded.map(({ positions }) => roundMesh(positions));
  const worldMatrices = new Float64Array(16 * parts.length);
  const point = new Vector3();
  const spots = parts.map(({ mesh, matrix }, id): Spot => {
    const { shift, center, sides } = meshes[mesh];
    const m = matrix.elements;
    worldMatrices.set(m, 16 * id);
    point
      .fromArray(shift)
      .applyMatrix4(matrix)
      .toArray(worldMatrices, 16 * id + 12);
    point.set(shift[0] + center[0], shift[1] + center[1], shift[2] + center[2]).applyMatrix4(matrix);
    const size = sides.reduce((sum, side, k) => sum + side * Math.hypot(m[4 * k], m[4 * k + 1], m[4 * k + 2]), 0);
    return { center: [point.x, point.y, point.z], size: size || POINT_SIZE };
  });
  const origin = chooseOrigin(spots.filter((_, id) => meshes[parts[id].mesh].positions.length > 0));

  const matrices = new Float32Array(worldMatrices);
  const errors = new Float64Array(3 * parts.length);
  parts.forEach(({ mesh }, id) => {
    const { shift, center, sides, error } = meshes[mesh];
    for (let row = 0; row < 3; row++) {
      const at = 16 * id + row;
      const translation = worldMatrices[at + 12] - origin[row];
      matrices[at + 12] = translation;
      let sum = Math.abs(translation - matrices[at + 12]) + FLOAT64_ERROR * Math.abs(origin[row]);
      for (let k = 0; k < 3; k++) {
        const entry = worldMatrices[at + 4 * k];
        sum += Math.abs(entry - matrices[at + 4 * k]) * (Math.abs(center[k]) + sides[k] / 2 + error[k]);
        sum += Math.abs(entry) * (error[k] + FLOAT64_ERROR * Math.abs(shift[k]));
      }
      errors[3 * id + row] = sum;
    }
  });

  const collected = {
    parts: parts.map(({ part }) => part),
    meshes: meshes.map(({ positions }) => positions),
    boundsIndex: Uint32Array.from(parts, ({ mesh }) => mesh),
    matrices,
    origin,
    worldMatrices,
  };
  return { collected, errors, spots };
}

export function roundMesh(unrounded: Float64Array): RoundedMesh {
  const box = new Box3().setFromArray(unrounded);
  const [middle, sides] = [box.getCenter(new Vector3()).toArray(), box.getSize(new Vector3()).toArray()];
  const size = sides[0] + sides[1] + sides[2];
  const isExact = unrounded.every((value) => Math.fround(value) === value);
  const farthest = isExact ? FARTHEST.exact * (size || POINT_SIZE) : FARTHEST.inexact * size;
  const shift: Triple = lengthOf(middle) > farthest ? roundNear(middle, size) : [0, 0, 0];

  const positions = new Float32Array(unrounded.length);
  const error: Triple = [0, 0, 0];
  for (let at = 0; at < positions.length; at++) {
    const value = unrounded[at] - shift[at % 3];
    positions[at] = value;
    error[at % 3] = Math.max(error[at % 3], Math.abs(value - positions[at]));
  }
  return { positions, shift, center: middle.map((value, k) => value - shift[k]) as Triple, sides, error };
}
