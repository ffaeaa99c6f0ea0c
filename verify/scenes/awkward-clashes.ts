import { FREE_SLOT, type TriangleMesh } from 'webgpu-broadphase';
import { mat4d } from 'wgpu-matrix';
import { halfAxesOf } from '../../src/math/parallelepiped.js';
import { combine } from '../../src/math/vector.js';
import type { ClashScene } from '../checks/clashes.js';
import { awkwardAxes, randomWorld, type World } from './awkward.js';
import { boxMesh } from './box-mesh.js';
import { bakedMesh } from './models.js';
import type { Random } from './random.js';
import { block, reversed, sheet, tube } from './solids.js';

type Parts = ClashScene & { matrices: Float32Array };

/** Parts that crowd one another, under matrices that shear, mirror and flatten, at any scale and place. */
export function awkwardParts(random: Random, count: number, mostTriangles: number): Parts {
  const world = randomWorld(random, count);
  const meshes = [1, 5, 20, mostTriangles, mostTriangles].map((most) => awkwardTriangles(random, most, world));
  const matrices = new Float32Array(16 * count);
  for (let part = 0; part < count; part++) {
    const [x, y, z] = halfAxesOf([0, 0, 0, ...combine(awkwardAxes(random, world), world.unit)]);
    const place = random.vector(0, world.side / 6).map((value, axis) => {
      if (world.flat && axis === 2) return 0;
      return world.onGrid ? Math.round(value) : value;
    });
    matrices.set([...x, 0, ...y, 0, ...z, 0, ...combine(place, world.unit, world.origin, 1), 1], 16 * part);
  }
  const meshIndex = Uint32Array.from({ length: count }, () =>
    random.chance(0.05) ? FREE_SLOT : random.below(meshes.length),
  );
  return { meshes, matrices, meshIndex, margin: world.unit * random.pick([0, 0, 0.02, 0.5]) };
}

/** A hollow cube, or loose triangles of which some are slivers, segments and points. It may be empty. */
function awkwardTriangles(random: Random, most: number, { onGrid }: World): TriangleMesh {
  if (most >= 12 && random.chance(0.4)) {
    const { positions, indices } = boxMesh(1 + random.below(Math.sqrt(most / 12)));
    return { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
  }
  const triangles = Array.from({ length: random.below(most + 1) }, () => {
    const a = random.vector(-1, 1);
    const near = () => combine(a, 1, random.vector(-1, 1), random.pick([0, 1e-4, 0.1, 0.1, 0.3, 1]));
    return [...a, ...near(), ...near()];
  });
  return { positions: Float32Array.from(triangles.flat(), (value) => (onGrid ? Math.round(4 * value) / 4 : value)) };
}

/** Blocks, foils, sheets and pipes on a coarse grid, so that many rest on, repeat or hold each other. Some are nudged off it. */
export function crowdedSolids(random: Random, count: number): Parts {
  const tolerance = 0.004;
  const turn = mat4d.scale(mat4d.fromQuat(random.rotation()), [random.pick([1, -1]), 1, 1]);
  const isBaked = random.chance(0.5);
  const meshes = Array.from({ length: count }, () => {
    const axis = random.below(3);
    const nudge = random.pick([0, 0, 0, 0.3, -0.3, 3, -3]) * tolerance;
    const lo = [0, 1, 2].map((k) => random.below(3) / 2 + (k === axis ? nudge : 0));
    const sides = lo.map(() => random.pick([0.5, 1, 1, 2]));
    const edge = (k: number) => sides.map((side, j) => (j === k % 3 ? side : 0));
    const cuts = random.pick([1, 1, 2]);
    const mesh = random.pick([
      () => block(lo, combine(lo, 1, sides, 1), cuts),
      () => block(lo, combine(lo, 1, sides, 1), cuts),
      () => block(lo, combine(lo, 1, sides.with(axis, tolerance / 4), 1), cuts),
      () => sheet(lo, edge(axis + 1), edge(axis + 2), cuts),
      () => tube(lo, combine(lo, 1, edge(axis), 1), 0.25, random.pick([0, 0.2, 0.249]), 8),
    ])();
    const wound = random.chance(0.2) ? reversed(mesh) : mesh;
    return isBaked ? bakedMesh(wound, turn) : wound;
  });
  const matrix = mat4d.setTranslation(isBaked ? mat4d.identity() : turn, random.vector(-20, 20));
  return {
    meshes,
    matrices: Float32Array.from(meshes.flatMap(() => [...matrix])),
    tolerance,
    margin: random.pick([0, 0.1]),
  };
}
