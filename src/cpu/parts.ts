// The parts of a model, as triangles in the world, in float64.
import { type Model, placeOfCorner, Side, type TriangleMesh, triangleCountOf } from '../arguments/meshes.js';
import { invalidTransform } from '../arguments/transform.js';
import { FREE_SLOT, LARGEST_FLOAT } from '../constants.js';
import { cornersOf, edgesOf } from '../math/triangle.js';
import { combine, cross, dot, unit, type Vector, xyz } from '../math/vector.js';

export interface PlacedPart {
  triangles: number[][];
  /** A unit vector out of a triangle's front, which a mirror leaves on the same side; or zero, if it has no area. */
  normalOf(triangle: number): number[];
  /** Whether a ray in this direction meets a side of the triangle that rays do not hit. */
  letsThrough(triangle: number, direction: Vector): boolean;
}

/** A matrix whose unit columns span less than this is flat, and so no mirror. */
const FLAT = 2 ** -20;

/** The nine coordinates of a mesh's triangle under a column-major matrix. */
export function placedTriangle(mesh: TriangleMesh, triangle: number, matrix: Vector): number[] {
  const corners: number[] = [];
  for (let corner = 0; corner < 3; corner++) {
    const [x, y, z] = xyz(mesh.positions, placeOfCorner(mesh, 3 * triangle + corner));
    for (let row = 0; row < 3; row++)
      corners.push(matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row]);
  }
  return corners;
}

/** A free slot has no triangles. */
export function placedParts({ meshes, matrices, meshIndex, sides }: Model): PlacedPart[] {
  return Array.from({ length: matrices.length / 16 }, (_, part) => {
    const matrix = matrices.subarray(16 * part, 16 * part + 16);
    const index = meshIndex?.[part] ?? part;
    const count = index === FREE_SLOT ? 0 : triangleCountOf(meshes[index]);
    const triangles = Array.from({ length: count }, (_, triangle) => placedTriangle(meshes[index], triangle, matrix));
    if (triangles.some((corners) => corners.some((value) => Math.abs(value) > LARGEST_FLOAT)))
      throw invalidTransform(part);
    const [x, y, z] = [0, 4, 8].map((column) => unit(xyz(matrix, column)) ?? [0, 0, 0]);
    const mirror = dot(x, cross(y, z)) < -FLAT ? -1 : 1;

    function normalOf(triangle: number): number[] {
      const [first, second] = edgesOf(cornersOf(triangles[triangle]));
      return unit(combine(cross(first, second), mirror)) ?? [0, 0, 0];
    }

    function letsThrough(triangle: number, direction: Vector): boolean {
      const side = sides?.[part] ?? Side.BOTH;
      return side !== Side.BOTH && dot(normalOf(triangle), direction) < 0 !== (side === Side.FRONT);
    }

    return { triangles, normalOf, letsThrough };
  });
}
