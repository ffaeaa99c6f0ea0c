// The clashes that `npm start -- --exact` lists, and their check.
import type { ClashTriangle, ExactOverlaps } from 'webgpu-broadphase/three';
import { type ClashScene, checkNoneClash, checkWitness, pairsLeftOut } from '../verify/checks/clashes.js';
import { type ClashReport, disagreementOf } from './report.js';

/** Brute force takes the cheapest pairs of parts first, for this long, and none with more pairs of triangles than this. */
const BUDGET = { milliseconds: 10_000, trianglePairs: 1e9 };
/** The pairs of triangles between two looks at the clock. */
const TRIANGLE_PAIRS_A_BATCH = 1e7;

export function summariseClashes(
  found: ExactOverlaps,
  names: string[],
  margin: number,
  milliseconds: number,
): ClashReport {
  const { triangleMeshes: meshes, matrices, boundsIndex: meshIndex, candidates } = found;
  const scene = { meshes, matrices, meshIndex, margin, pairs: candidates };
  const clashes = found.clashes.map((triangles, k) => {
    const parts = [found.pairs[2 * k], found.pairs[2 * k + 1]];
    return { names: parts.map((part) => names[part]), parts, triangles: triangles.map(plainTriangle) };
  });
  const costOf = (pair: number[]) =>
    pair.reduce((cost, part) => cost * (meshes[meshIndex[part]].indices.length / 3), 1);
  let confirmedApart = 0;
  const disagreement = disagreementOf(() => {
    for (const { parts, triangles } of clashes)
      checkWitness(scene, parts, triangles[0].corners.flat(), triangles[1].corners.flat());
    confirmedApart = confirmApart(pairsLeftOut(found.pairs, scene), costOf, scene);
  });
  return { candidates: candidates.length / 2, milliseconds, disagreement, confirmedApart, clashes };
}

function plainTriangle({ object, faceIndex, index, corners }: ClashTriangle) {
  return { mesh: object.name, faceIndex, index, corners: corners.map((corner) => corner.toArray()) };
}

/** Returns how many of the pairs there was time for. */
function confirmApart(pairs: number[][], costOf: (pair: number[]) => number, scene: ClashScene): number {
  const affordable = pairs.filter((pair) => costOf(pair) <= BUDGET.trianglePairs).sort((a, b) => costOf(a) - costOf(b));
  const deadline = performance.now() + BUDGET.milliseconds;
  let done = 0;
  while (done < affordable.length && performance.now() < deadline) {
    const start = done;
    for (let cost = 0; done < affordable.length && cost < TRIANGLE_PAIRS_A_BATCH; done++)
      cost += costOf(affordable[done]);
    checkNoneClash(affordable.slice(start, done), scene);
  }
  return done;
}
