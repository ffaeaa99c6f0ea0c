// Meshes and models for rays and closest points.

import type { TriangleMesh } from 'webgpu-broadphase';
import { mat4d, quatd, vec3d } from 'wgpu-matrix';
import { createRandom } from './random.js';

export type Mesh = Required<TriangleMesh>;

/** A grid of quads, each cut in two, that is wound about the cross product of its two directions. */
export function surfaceMesh(columns: number, rows: number, pointAt: (u: number, v: number) => number[]): Mesh {
  const positions = new Float32Array(3 * (columns + 1) * (rows + 1));
  const indices = new Uint32Array(6 * columns * rows);
  for (let row = 0, at = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++, at++) {
      positions.set(pointAt(column / columns, row / rows), 3 * at);
      if (row === rows || column === columns) continue;
      const above = at + columns + 1;
      indices.set([at, at + 1, above, at + 1, above + 1, above], 6 * (row * columns + column));
    }
  }
  return { positions, indices };
}

const around = (share: number) => [Math.cos, Math.sin].map((part) => part(2 * Math.PI * (share % 1)));

/** A closed ball of radius about 1, wound outward. */
export function ballMesh(triangles: number, bumps = 0.1): Mesh {
  const rows = Math.max(Math.round(Math.sqrt(triangles / 4)), 2);
  return surfaceMesh(2 * rows, rows, (u, v) => {
    const [x, y] = around(u).map((part) => (v % 1 === 0 ? 0 : part * Math.sin(Math.PI * v)));
    const z = -Math.cos(Math.PI * v);
    return [x, y, z].map((part) => part * (1 + bumps * Math.sin(7 * x) * Math.sin(5 * y + 6 * z)));
  });
}

/** An open tube of 64 long triangles, along z. */
export function pipeMesh(radius: number, length: number): Mesh {
  return surfaceMesh(32, 1, (u, v) => [...around(u).map((part) => radius * part), (v - 0.5) * length]);
}

export const PIPE_SLANTS = ['upright', 'slanted alike', 'slanted all ways'] as const;

/** For pipes anywhere in a cube of 100. */
export function pipeMatrices(count: number, slant: (typeof PIPE_SLANTS)[number]): Float32Array {
  const random = createRandom(7);
  const alike = quatd.rotationTo([0, 0, 1], vec3d.normalize([1, 1, 1]));
  const matrices = new Float32Array(16 * count);
  for (let pipe = 0; pipe < count; pipe++) {
    const turns = { upright: quatd.identity(), 'slanted alike': alike, 'slanted all ways': random.rotation() };
    matrices.set(mat4d.setTranslation(mat4d.fromQuat(turns[slant]), random.vector(0, 100)), 16 * pipe);
  }
  return matrices;
}

/** One mesh that has a copy of `mesh` under each matrix. */
export function bakedMesh({ positions, indices }: Mesh, matrices: ArrayLike<number>): Mesh {
  const copies = matrices.length / 16;
  return {
    positions: new Float32Array(copies * positions.length).map((_, at) => {
      const [row, from] = [16 * Math.floor(at / positions.length) + (at % 3), (at % positions.length) - (at % 3)];
      return [0, 1, 2].reduce((sum, k) => sum + matrices[row + 4 * k] * positions[from + k], matrices[row + 12]);
    }),
    indices: new Uint32Array(copies * indices.length).map(
      (_, at) => indices[at % indices.length] + (Math.floor(at / indices.length) * positions.length) / 3,
    ),
  };
}
