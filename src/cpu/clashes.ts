import {
  type Clashes,
  type ClashOptions,
  checkClashes,
  placeOfCorner,
  type TriangleMesh,
  triangleCountOf,
} from '../arguments/clashes.js';
import { FREE_SLOT } from '../constants.js';
import { overlapTriangleTriangle } from '../kinds/overlap.js';
import { TRIANGLE_REFERENCE } from '../kinds/triangle.js';
import { ROUNDING } from '../math/rounding.js';
import { dot, type Vector, xyz } from '../math/vector.js';
import { boundsMeet } from './pairs.js';

/** The parts whose triangles meet or come within `margin`, by trying them all. Each witness is the lowest there is. */
export function findClashes(
  meshes: readonly TriangleMesh[],
  matrices: Float32Array,
  options: ClashOptions = {},
): Clashes {
  const { margin, meshIndex } = checkClashes(meshes, matrices, options);
  const placed: PlacedPart[] = [];
  function partAt(part: number): PlacedPart {
    placed[part] ??= place(meshes[meshIndex[part]], matrices.subarray(16 * part, 16 * part + 16), margin);
    return placed[part];
  }
  const [pairs, triangles]: number[][] = [[], []];
  for (const [i, j] of pairsToTry(meshIndex.length, options.pairs)) {
    if (meshIndex[i] === FREE_SLOT || meshIndex[j] === FREE_SLOT) continue;
    const witness = firstWitness(partAt(i), partAt(j), margin);
    if (!witness) continue;
    pairs.push(i, j);
    triangles.push(...witness);
  }
  return { pairs: Uint32Array.from(pairs), triangles: Uint32Array.from(triangles) };
}

/** The nine coordinates of a mesh's triangle under a column-major matrix, in float64. */
export function placedTriangle(mesh: TriangleMesh, triangle: number, matrix: Vector): number[] {
  return [0, 1, 2].flatMap((corner) => {
    const point = xyz(mesh.positions, placeOfCorner(mesh, 3 * triangle + corner));
    return [0, 1, 2].map((row) => dot([matrix[row], matrix[4 + row], matrix[8 + row]], point) + matrix[12 + row]);
  });
}

function* pairsToTry(count: number, given?: Uint32Array): Generator<[number, number]> {
  if (given) for (let at = 0; at < given.length; at += 2) yield [given[at], given[at + 1]];
  else for (let i = 0; i < count; i++) for (let j = i + 1; j < count; j++) yield [i, j];
}

type PlacedPart = ReturnType<typeof place>;

/** With generous AABBs of each triangle and of the whole, which only save time. */
function place(mesh: TriangleMesh, matrix: Vector, margin: number) {
  const count = triangleCountOf(mesh);
  const triangleAt = (triangle: number) => placedTriangle(mesh, triangle, matrix);
  const bounds = new Float64Array(6 * count);
  const whole = new Float64Array(6).fill(Infinity, 0, 3).fill(-Infinity, 3);
  for (let triangle = 0; triangle < count; triangle++) {
    TRIANGLE_REFERENCE.boundsOf(triangleAt(triangle)).forEach((bound, k) => {
      const grown = bound + (k < 3 ? -1 : 1) * (margin / 2 + ROUNDING * (margin + Math.abs(bound)));
      bounds[6 * triangle + k] = grown;
      whole[k] = k < 3 ? Math.min(whole[k], grown) : Math.max(whole[k], grown);
    });
  }
  return { count, triangleAt, bounds, whole };
}

function firstWitness(a: PlacedPart, b: PlacedPart, margin: number): [number, number] | null {
  if (!boundsMeet(a.whole, 0, b.whole, 0)) return null;
  const near = (own: PlacedPart, other: PlacedPart) =>
    Array.from(Array(own.count).keys()).filter((triangle) => boundsMeet(own.bounds, 6 * triangle, other.whole, 0));
  const others = near(b, a);
  for (const s of near(a, b)) {
    for (const t of others) {
      if (!boundsMeet(a.bounds, 6 * s, b.bounds, 6 * t)) continue;
      if (overlapTriangleTriangle(a.triangleAt(s), b.triangleAt(t), margin)) return [s, t];
    }
  }
  return null;
}
