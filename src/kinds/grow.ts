// Grows volumes that hold a rounded part until they hold the part itself.
import { roundDownToFloat32, roundUpToFloat32 } from '../math/rounding.js';
import { cross, dot, lengthOf, type Vector, WORLD_AXES, xyz } from '../math/vector.js';
import { dopDirections } from './dop.js';
import { floatsPerVolume, type Kind, type Volumes } from './kinds.js';

/** Makes the volume that starts at `at` hold all within `error` of it along x, y and z. An empty one stays empty. */
type Grow = (data: Float32Array, at: number, error: number[]) => void;

/** Works in place. `errors` has three numbers for each volume. */
export function growVolumes({ kind, data }: Volumes, errors: Float64Array): void {
  const [grow, floats] = [growerFor(kind), floatsPerVolume(kind)];
  for (let id = 0; id < errors.length / 3; id++) {
    const error = xyz(errors, 3 * id);
    if (error[0] + error[1] + error[2] > 0) grow(data, floats * id, error);
  }
}

function growerFor(kind: Kind): Grow {
  if (kind === 'sphere') return growSphere;
  if (kind === 'obb') return growObb;
  return slabGrower(kind === 'aabb' ? WORLD_AXES : dopDirections(floatsPerVolume(kind) as 14 | 18 | 26));
}

function growSphere(data: Float32Array, at: number, error: Vector): void {
  if (data[at + 3] >= 0) data[at + 3] = roundUpToFloat32(data[at + 3] + lengthOf(error));
}

function slabGrower(directions: number[][]): Grow {
  return (data, at, error) => {
    if (data[at] > data[at + directions.length]) return;
    directions.forEach((direction, k) => {
      const reach = reachAlong(direction, error);
      data[at + k] = roundDownToFloat32(data[at + k] - reach);
      data[at + directions.length + k] = roundUpToFloat32(data[at + directions.length + k] + reach);
    });
  };
}

/** The transformer leaves no OBB flat, so its axes always span space. */
function growObb(data: Float32Array, at: number, error: number[]): void {
  if (data[at] === Infinity) return;
  const axes = [xyz(data, at + 3), xyz(data, at + 6), xyz(data, at + 9)];
  // Rounding the new half-axes tilts the faces, which the padding must cover too.
  for (const axis of axes) for (let row = 0; row < 3; row++) error[row] += 2 ** -23 * Math.abs(axis[row]);
  const spare = 2 ** -12 * Math.sqrt(dot(error, error));
  for (let row = 0; row < 3; row++) error[row] += spare;
  for (let k = 0; k < 3; k++) {
    const normal = cross(axes[(k + 1) % 3], axes[(k + 2) % 3]);
    const scale = 1 + reachAlong(normal, error) / Math.abs(dot(normal, axes[k]));
    for (let row = 0; row < 3; row++) data[at + 3 + 3 * k + row] = scale * axes[k][row];
  }
}

/** How far a box with these half-sides reaches along a direction. */
function reachAlong(direction: Vector, half: Vector): number {
  return Math.abs(direction[0]) * half[0] + Math.abs(direction[1]) * half[1] + Math.abs(direction[2]) * half[2];
}
