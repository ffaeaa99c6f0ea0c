// Cuts meshes into sections that fit a buffer, and shares the sections out among forests.
import { FACES_IN_A_BUCKET } from '../../shaders/clashes/forest.wgsl';
import { LARGEST_COORDINATE, placeOfCorner, type TriangleMesh, triangleCountOf } from '../arguments/clashes.js';

/** A box that holds some triangles. Float32 holds its numbers exactly. */
export interface Box {
  center: number[];
  half: number[];
}

/** A run of a mesh's triangles, and where its tree lies. */
export interface Section extends Box {
  mesh: TriangleMesh;
  start: number;
  end: number;
  forest: number;
  firstBucket: number;
  buckets: number;
}

export interface ForestPlan {
  sections: Section[];
  buckets: number;
}

/** Gives sections to the meshes in `used`, and none to the others. */
export function planForests(meshes: readonly TriangleMesh[], used: Set<number>, mostFaces: number) {
  const forests: ForestPlan[] = [];
  const sectionsOf = meshes.map((mesh, index) => {
    const count = used.has(index) ? triangleCountOf(mesh) : 0;
    return Array.from({ length: Math.ceil(count / mostFaces) }, (_, k): Section => {
      const [start, end] = [k * mostFaces, Math.min((k + 1) * mostFaces, count)];
      const buckets = Math.ceil((end - start) / FACES_IN_A_BUCKET);
      const taken = forests[forests.length - 1]?.buckets ?? Infinity;
      if ((taken + buckets) * FACES_IN_A_BUCKET > mostFaces) forests.push({ sections: [], buckets: 0 });
      const forest = forests.length - 1;
      const plan = forests[forest];
      const section = { ...boxAround(mesh, start, end), mesh, start, end, forest, firstBucket: plan.buckets, buckets };
      plan.sections.push(section);
      plan.buckets += buckets;
      return section;
    });
  });
  return { forests, sectionsOf };
}

/** Around at least one triangle. No side is zero, so that every column of a matrix counts toward a part's size. */
export function boxAround(mesh: TriangleMesh, start: number, end: number): Box {
  const { positions } = mesh;
  let [left, bottom, back] = [Infinity, Infinity, Infinity];
  let [right, top, front] = [-Infinity, -Infinity, -Infinity];
  for (let corner = 3 * start; corner < 3 * end; corner++) {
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
