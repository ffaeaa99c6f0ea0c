// Meshes and models for rays and closest points.

import type { Model, TriangleMesh } from 'webgpu-broadphase';
import { mat4d, quatd, vec3d } from 'wgpu-matrix';
import { placedParts } from '../../src/cpu/parts.js';
import { cornersOf } from '../../src/math/triangle.js';
import { combine } from '../../src/math/vector.js';
import { boxMesh } from './box-mesh.js';
import { createRandom, type Random } from './random.js';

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

export const PLACINGS = ['rigid', 'stretched', 'sheared', 'mirrored', 'flattened', 'upright'] as const;
export type Placing = (typeof PLACINGS)[number];

function linearPartOf(random: Random, placing: Placing): Float64Array {
  const turn = mat4d.fromQuat(random.rotation());
  const scales = random.vector(-2, 1).map(Math.exp);
  if (placing === 'rigid') return turn;
  if (placing === 'upright') return mat4d.scaling(scales.map(() => random.pick([-1, 0.5, 1, 2])));
  if (placing === 'mirrored') scales[random.below(3)] *= -1;
  if (placing === 'stretched') scales[random.below(3)] *= random.pick([1e-4, 1e-2, 10]);
  if (placing === 'flattened')
    for (let flat = random.pick([1, 1, 1, 2, 4]); flat > 0; flat--) scales[random.below(3)] = 0;
  const isSheared = placing === 'sheared' || (placing === 'flattened' && random.chance(0.3));
  return mat4d.multiply(mat4d.scale(turn, scales), isSheared ? mat4d.fromQuat(random.rotation()) : mat4d.identity());
}

/** Closed and open meshes, and some with long, collapsed or no triangles. */
export function assortedMeshes(random: Random, triangles: number): Mesh[] {
  const box = boxMesh(2);
  const soup = Float32Array.from({ length: 60 }, () => random.between(-1, 1));
  return [
    ballMesh(triangles),
    { positions: Float32Array.from(box.positions), indices: Uint32Array.from(box.indices) },
    pipeMesh(0.05, 3),
    surfaceMesh(9, 7, (u, v) => [2 * u - 1, 2 * v - 1, 0.2 * Math.sin(9 * u * v)]),
    { positions: soup, indices: Uint32Array.from({ length: 90 }, () => random.below(20)) },
    { positions: new Float32Array(), indices: new Uint32Array() },
  ];
}

/** Parts anywhere in a cube about the origin. */
export function strewnModel(
  random: Random,
  meshes: Mesh[],
  count: number,
  side: number,
  placings: readonly Placing[] = PLACINGS,
) {
  const matrices = new Float32Array(16 * count);
  for (let part = 0; part < count; part++) {
    const placing = random.pick(placings);
    const place = random
      .vector(-side / 2, side / 2)
      .map((value) => (placing === 'upright' ? Math.round(value) : value));
    matrices.set(mat4d.setTranslation(linearPartOf(random, placing), place), 16 * part);
  }
  const meshIndex = Uint32Array.from({ length: count }, () => random.below(meshes.length));
  return { kind: 'mesh', meshes, matrices, meshIndex } as const satisfies Model;
}

/** Points on corners, edges and faces of a model, in float64. */
function spotsOn(random: Random, model: Model, count: number): number[][] {
  const parts = placedParts(model).filter(({ triangles }) => triangles.length > 0);
  return Array.from({ length: count }, () => {
    const [a, b, c] = cornersOf(parts.length > 0 ? random.pick(random.pick(parts).triangles) : Array(9).fill(0));
    const [u, v] = [0, 1].map(() => (random.chance(0.3) ? 0 : random.between(0, 0.5)));
    return combine(combine(a, 1 - u - v, b, u), 1, c, v);
  });
}

/** Rays through a model's surface from up to `reach` away: some along the axes, some short, and some that start behind. */
export function raysAtModel(random: Random, model: Model, count: number, reach: number): Float32Array {
  const rays = spotsOn(random, model, count).flatMap((spot) => {
    const axis = random.below(9);
    const way = random.vector(-reach, reach).map((part, k) => (axis < 3 && k !== axis ? 0 : part));
    const origin = combine(spot, 1, way, -random.pick([1, 1, 1, 0.01, 0])).map(Math.fround);
    const direction = random.chance(0.02) ? [0, 0, 0] : way;
    return [...origin, random.pick([0, 0, 0, 0.5, -2]), ...direction, random.pick([Infinity, Infinity, 1, 1.2])];
  });
  return Float32Array.from(rays);
}

/** Points on a model's surface, and up to `reach` from it. */
export function pointsNearModel(random: Random, model: Model, count: number, reach: number): Float32Array {
  return Float32Array.from(
    spotsOn(random, model, count).flatMap((spot) =>
      combine(spot, 1, random.vector(-reach, reach), random.pick([1, 1, 0.1, 1e-3, 0])),
    ),
  );
}
