// Simple shapes where they stand, wound outward.
import { combine, cross, dot, type Vector } from '../../src/math/vector.js';
import { type Mesh, surfaceMesh } from './models.js';

export function joined(...meshes: Mesh[]): Mesh {
  let vertices = 0;
  const indices = meshes.flatMap((mesh) => {
    const first = vertices;
    vertices += mesh.positions.length / 3;
    return Array.from(mesh.indices, (index) => first + index);
  });
  return {
    positions: Float32Array.from(meshes.flatMap((mesh) => [...mesh.positions])),
    indices: Uint32Array.from(indices),
  };
}

export function reversed({ positions, indices }: Mesh): Mesh {
  return { positions, indices: indices.toReversed() };
}

/** A parallelogram from a corner, in `cuts` by `cuts` pieces. */
export function sheet(corner: Vector, first: Vector, second: Vector, cuts = 1): Mesh {
  return surfaceMesh(cuts, cuts, (u, v) => combine(combine(corner, 1, first, u), 1, second, v));
}

/** The six faces of a box: first the low ones in x, y and z. */
export function facesOfBlock(lo: Vector, hi: Vector, cuts = 1): Mesh[] {
  const edge = (axis: number) => [0, 1, 2].map((k) => (k === axis % 3 ? hi[k] - lo[k] : 0));
  return [
    ...[0, 1, 2].map((axis) => sheet(lo, edge(axis + 2), edge(axis + 1), cuts)),
    ...[0, 1, 2].map((axis) => sheet(combine(lo, 1, edge(axis), 1), edge(axis + 1), edge(axis + 2), cuts)),
  ];
}

export function block(lo: Vector, hi: Vector, cuts = 1): Mesh {
  return joined(...facesOfBlock(lo, hi, cuts));
}

/** The faces that each two loops in turn span. All loops have as many points, and run anticlockwise about the way that they lead. */
function skinned(loops: Vector[][]): Mesh {
  const { length } = loops[0];
  const rows = loops.length - 1;
  return surfaceMesh(length, rows, (u, v) => Array.from(loops[Math.round(v * rows)][Math.round(u * length) % length]));
}

/** Around the line between two points. An `inner` radius of 0 makes a rod, and one equal to `outer` an open tube. */
export function tube(from: Vector, to: Vector, outer: number, inner = 0, facets = 16): Mesh {
  const way = combine(to, 1, from, -1);
  const unit = (v: Vector) => combine(v, dot(v, v) ** -0.5);
  const x = unit(cross(way, Math.abs(way[0]) < Math.abs(way[2]) ? [1, 0, 0] : [0, 0, 1]));
  const y = unit(cross(way, x));
  const loop = (center: Vector, radius: number) =>
    Array.from({ length: facets }, (_, k) => {
      const angle = (2 * Math.PI * k) / facets;
      return combine(center, 1, combine(x, Math.cos(angle), y, Math.sin(angle)), radius);
    });
  const outside = [loop(from, outer), loop(to, outer)];
  if (inner === outer) return skinned(outside);
  return skinned([loop(from, inner), ...outside, loop(to, inner), ...(inner > 0 ? [loop(from, inner)] : [])]);
}

/** A wall that faces along x, with a doorway from its foot up to `top`, between two values of y. */
export function wallWithDoorway(lo: Vector, hi: Vector, [left, right, top]: number[]): Mesh {
  const loop = (y: number[], z: number[]) => [
    [lo[0], y[0], z[0]],
    [hi[0], y[0], z[0]],
    [hi[0], y[1], z[1]],
    [lo[0], y[1], z[1]],
  ];
  const [foot, head] = [
    [lo[2], lo[2]],
    [hi[2], top],
  ];
  const [first, last] = [loop([lo[1], left], foot), loop([hi[1], right], foot)];
  const shut = (ends: number[][]) => [ends[0], ends[1], ends[1], ends[0]];
  return skinned([shut(first), first, loop([lo[1], left], head), loop([hi[1], right], head), last, shut(last)]);
}
