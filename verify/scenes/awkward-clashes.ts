import { FREE_SLOT, type TriangleMesh } from 'webgpu-broadphase';
import { halfAxesOf } from '../../src/math/parallelepiped.js';
import { combine } from '../../src/math/vector.js';
import type { ClashScene } from '../checks/clashes.js';
import { awkwardAxes, randomWorld, type World } from './awkward.js';
import { boxMesh } from './box-mesh.js';
import type { Random } from './random.js';

/** Parts that crowd one another, under matrices that shear, mirror and flatten, at any scale and place. */
export function awkwardParts(random: Random, count: number, mostTriangles: number): ClashScene {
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
