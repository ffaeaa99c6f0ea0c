import { LARGEST_COORDINATE, placeOfCorner, type TriangleMesh, triangleCountOf } from '../arguments/meshes.js';
import { frameOf } from './parallelepiped.js';
import { combine, cross, dot, unit, type Vector, WORLD_AXES, xyz } from './vector.js';

/** A box along a mesh's own axes. Float32 holds its numbers exactly. */
export interface MeshBox {
  center: number[];
  half: number[];
}

/** Around at least one triangle. No side is zero, so that every column of a matrix counts toward a part's size. */
export function boxAround(mesh: TriangleMesh): MeshBox {
  const { positions } = mesh;
  let [left, bottom, back] = [Infinity, Infinity, Infinity];
  let [right, top, front] = [-Infinity, -Infinity, -Infinity];
  for (let corner = 0, end = 3 * triangleCountOf(mesh); corner < end; corner++) {
    const at = placeOfCorner(mesh, corner);
    const x = positions[at];
    const y = positions[at + 1];
    const z = positions[at + 2];
    if (x < left) left = x;
    if (x > right) right = x;
    if (y < bottom) bottom = y;
    if (y > top) top = y;
    if (z < back) back = z;
    if (z > front) front = z;
  }
  const [lo, hi] = [
    [left, bottom, back],
    [right, top, front],
  ];
  const center = lo.map((low, k) => Math.fround((low + hi[k]) / 2));
  const reach = center.map((middle, k) => Math.max(hi[k] - middle, middle - lo[k], 1 / LARGEST_COORDINATE));
  return { center, half: reach.map((length) => Math.fround(length * (1 + 2 ** -22))) };
}

/** A box that a mesh touches with every face. Its middle is as seen from the centre of the mesh's own box. */
export interface SnugBox {
  middle: Vector;
  halfAxes: Vector[];
}

/** The triangles from which a frame is chosen. */
const SAMPLES = 256;

export function uprightBox({ half }: MeshBox): SnugBox {
  return { middle: [0, 0, 0], halfAxes: WORLD_AXES.map((axis, k) => combine(axis, half[k])) };
}

/**
 * Along two of the mesh's largest faces, if that makes the box smaller. A part rests on such faces, so unlike a fitted box this
 * one has them exactly in its own, however the part was turned in its vertices.
 */
export function snugBoxAround(mesh: TriangleMesh, box: MeshBox): SnugBox {
  const { positions } = mesh;
  const count = triangleCountOf(mesh);
  const faces: number[][][] = [];
  for (let triangle = 0; triangle < count; triangle += Math.ceil(count / SAMPLES)) {
    const [a, b, c] = [0, 1, 2].map((corner) => xyz(positions, placeOfCorner(mesh, 3 * triangle + corner)));
    const edge = combine(b, 1, a, -1);
    faces.push([cross(edge, combine(c, 1, a, -1)), edge]);
  }
  const longest = (ways: number[][]) => ways.reduce((best, way) => (dot(way, way) > dot(best, best) ? way : best));
  const first = longest(faces.map(([normal]) => normal));
  const second = longest(faces.map(([normal]) => cross(first, normal)));
  // A flat mesh has no second face, so an edge stands in.
  const isFlat = dot(second, second) < 1e-8 * dot(first, first) ** 2;
  const frame = frameOf([
    combine(unit(first) ?? first, 2),
    unit(isFlat ? faces[0][1] : second) ?? [0, 0, 0],
    [0, 0, 0],
  ]);
  const spans = frame.map((axis) => spanAlong(mesh, axis, dot(axis, box.center)));
  const half = spans.map(([lo, hi]) => (hi - lo) / 2);
  if (half[0] * half[1] * half[2] > 0.99 * box.half[0] * box.half[1] * box.half[2]) return uprightBox(box);
  return {
    middle: frame.reduce((sum, axis, k) => combine(sum, 1, axis, spans[k][0] + half[k]), [0, 0, 0]),
    halfAxes: frame.map((axis, k) => combine(axis, half[k])),
  };
}

function spanAlong(mesh: TriangleMesh, [x, y, z]: number[], zero: number): number[] {
  const { positions } = mesh;
  let [lo, hi] = [Infinity, -Infinity];
  for (let corner = 0, end = 3 * triangleCountOf(mesh); corner < end; corner++) {
    const at = placeOfCorner(mesh, corner);
    const height = x * positions[at] + y * positions[at + 1] + z * positions[at + 2] - zero;
    if (height < lo) lo = height;
    if (height > hi) hi = height;
  }
  return [lo, hi];
}
