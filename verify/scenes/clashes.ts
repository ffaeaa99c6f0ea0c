// Seeded scenes of triangle meshes, for the tests and benchmarks of clashes.
import type { TriangleMesh } from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { createRandom } from './random.js';

/** `rows` by `columns` quads on a surface whose parameters run from 0 to 1. */
function surface(rows: number, columns: number, pointAt: (u: number, v: number) => number[]): Required<TriangleMesh> {
  const positions = new Float32Array(3 * (rows + 1) * (columns + 1));
  const indices = new Uint32Array(6 * rows * columns);
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const at = row * (columns + 1) + column;
      const below = at + columns + 1;
      positions.set(pointAt(row / rows, column / columns), 3 * at);
      if (row < rows && column < columns)
        indices.set([at, at + 1, below, at + 1, below + 1, below], 6 * (row * columns + column));
    }
  }
  return { positions, indices };
}

/** A ring of radius 1 around z, of about this many triangles. Its box is mostly air. */
export function ringMesh(triangles: number): Required<TriangleMesh> {
  const steps = Math.ceil(Math.sqrt(triangles / 8));
  return surface(4 * steps, steps, (u, v) => {
    const [round, across] = [2 * Math.PI * u, 2 * Math.PI * v];
    const radius = 1 + 0.15 * Math.cos(across);
    return [radius * Math.cos(round), radius * Math.sin(round), 0.15 * Math.sin(across)];
  });
}

/** Rolling ground over a square from the origin, which fills the cube of that side. */
export function hillsMesh(triangles: number, side: number): Required<TriangleMesh> {
  const steps = Math.ceil(Math.sqrt(triangles / 2));
  return surface(steps, steps, (u, v) => [side * u, side * v, (side / 2) * (1 + Math.sin(9 * u) * Math.cos(7 * v))]);
}

/** A tilted disc of radius 1, cut like a pie and moved along its normal. The boxes of all its slivers meet in the middle. */
export function fanMesh(triangles: number, lift = 0): TriangleMesh {
  const [u, v, normal] = [
    [2, -1, 2],
    [2, 2, -1],
    [-1, 2, 2],
  ];
  const pointAt = (radius: number, slice: number) => {
    const angle = (2 * Math.PI * slice) / triangles;
    return u.map((_, k) => (radius * (Math.cos(angle) * u[k] + Math.sin(angle) * v[k]) + lift * normal[k]) / 3);
  };
  const slices = Array.from({ length: triangles }, (_, k) => [pointAt(0, k), pointAt(1, k), pointAt(1, k + 1)]);
  return { positions: Float32Array.from(slices.flat(2)) };
}

/** Parts turned at random and strewn through a cube from the origin. */
export function strewnMatrices(count: number, side: number, seed = 1): Float32Array {
  const random = createRandom(seed);
  const matrices = new Float32Array(16 * count);
  for (let part = 0; part < count; part++)
    matrices.set(mat4.setTranslation(mat4.fromQuat(random.rotation()), random.vector(0, side)), 16 * part);
  return matrices;
}
