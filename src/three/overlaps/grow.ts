// Grows volumes that hold a rounded part until they hold the part itself.
import { Vector3 } from 'three/webgpu';
import { dopDirections } from '../../kinds/dop.js';
import { floatsPerVolume, type Kind, type Volumes } from '../../kinds/kinds.js';
import { roundDownToFloat32, roundUpToFloat32 } from '../../math/rounding.js';
import { WORLD_AXES } from '../../math/vector.js';

/** Makes the volume that starts at `at` hold all within `error` of it along x, y and z. An empty one stays empty. */
type Grow = (data: Float32Array, at: number, error: Vector3) => void;

/** Works in place. `errors` has three numbers for each volume. */
export function growVolumes({ kind, data }: Volumes, errors: Float64Array): void {
  const [grow, floats, error] = [growerFor(kind), floatsPerVolume(kind), new Vector3()];
  for (let id = 0; id < errors.length / 3; id++)
    if (error.fromArray(errors, 3 * id).manhattanLength() > 0) grow(data, floats * id, error);
}

function growerFor(kind: Kind): Grow {
  if (kind === 'sphere') return growSphere;
  if (kind === 'obb') return obbGrower();
  return slabGrower(kind === 'aabb' ? WORLD_AXES : dopDirections(floatsPerVolume(kind) as 14 | 18 | 26));
}

function growSphere(data: Float32Array, at: number, error: Vector3): void {
  if (data[at + 3] >= 0) data[at + 3] = roundUpToFloat32(data[at + 3] + error.length());
}

function slabGrower(directions: number[][]): Grow {
  const vectors = directions.map((direction) => new Vector3().fromArray(direction));
  return (data, at, error) => {
    if (data[at] > data[at + vectors.length]) return;
    vectors.forEach((direction, k) => {
      const reach = reachAlong(direction, error);
      data[at + k] = roundDownToFloat32(data[at + k] - reach);
      data[at + vectors.length + k] = roundUpToFloat32(data[at + vectors.length + k] + reach);
    });
  };
}

/** The transformer leaves no OBB flat, so its axes always span space. */
function obbGrower(): Grow {
  const axes = [new Vector3(), new Vector3(), new Vector3()];
  const [normal, grown] = [new Vector3(), new Vector3()];
  return (data, at, error) => {
    if (data[at] === Infinity) return;
    for (const [k, axis] of axes.entries()) axis.fromArray(data, at + 3 + 3 * k);
    // Rounding the new half-axes tilts the faces, which the padding must cover too.
    for (const { x, y, z } of axes) error.addScaledVector(grown.set(Math.abs(x), Math.abs(y), Math.abs(z)), 2 ** -23);
    error.addScalar(2 ** -12 * error.length());
    for (const [k, axis] of axes.entries()) {
      normal.crossVectors(axes[(k + 1) % 3], axes[(k + 2) % 3]);
      const scale = 1 + reachAlong(normal, error) / Math.abs(normal.dot(axis));
      grown
        .copy(axis)
        .multiplyScalar(scale)
        .toArray(data, at + 3 + 3 * k);
    }
  };
}

/** How far a box with these half-sides reaches along a direction. */
function reachAlong({ x, y, z }: Vector3, half: Vector3): number {
  return Math.abs(x) * half.x + Math.abs(y) * half.y + Math.abs(z) * half.z;
}
