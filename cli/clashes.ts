// The clashes that `npm start -- --exact` lists, and their check.
import type { ClashTriangle, ExactOverlaps } from 'webgpu-broadphase/three';
import { pairsLeftOut } from '../verify/checks/clashes.js';
import type { UnroundedChecks } from '../verify/checks/unrounded.js';
import { type ClashReport, disagreementOf } from './report.js';

/** Brute force takes the cheapest pairs of parts first, for this long, and none with more pairs of triangles than this. */
const BUDGET = { milliseconds: 10_000, trianglePairs: 1e9 };

export function summariseClashes(
  found: ExactOverlaps,
  reference: UnroundedChecks,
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
    reference.checkWitnesses(found, margin);
    confirmedApart = confirmApart(pairsLeftOut(found.pairs, scene), costOf, (pair) =>
      reference.checkApart(pair, margin),
    );
  });
  return { candidates: candidates.length / 2, milliseconds, disagreement, confirmedApart, clashes };
}

function plainTriangle({ object, faceIndex, index, corners }: ClashTriangle) {
  return { mesh: object.name, faceIndex, index, corners: corners.map((corner) => corner.toArray()) };
}

/** Returns how many of the pairs there was time for. */
function confirmApart(pairs: number[][], costOf: (pair: number[]) => number, check: (pair: number[]) => void): number {
  const affordable = pairs.filter((pair) => costOf(pair) <= BUDGET.trianglePairs).sort((a, b) => costOf(a) - costOf(b));
  const deadline = performance.now() + BUDGET.milliseconds;
  let done = 0;
  while (done < affordable.length && performance.now() < deadline) check(affordable[done++]);
  return done;
}
