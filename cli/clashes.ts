// The clashes that `npm start -- --exact` lists, and their check.
import type { ClashTriangle, NamedOverlaps } from 'webgpu-broadphase/three';
import { checkName, namedPairs, pairsLeftOut, surfacesOf } from '../verify/checks/clashes.js';
import type { UnroundedChecks } from '../verify/checks/unrounded.js';
import { type ClashReport, disagreementOf } from './report.js';

/** Brute force takes the cheapest pairs of parts first, for this long, and none with more pairs of triangles than this. */
const BUDGETS = {
  apart: { milliseconds: 10_000, trianglePairs: 1e9 },
  kinds: { milliseconds: 5000, trianglePairs: 2e5 },
};

export function summariseClashes(
  found: NamedOverlaps,
  reference: UnroundedChecks,
  names: string[],
  { margin, tolerance }: { margin: number; tolerance?: number },
  milliseconds: number,
): ClashReport {
  const { triangleMeshes: meshes, worldMatrices: matrices, boundsIndex: meshIndex, candidates } = found;
  const scene = { meshes, matrices, meshIndex, margin, tolerance, pairs: candidates };
  const clashes = namedPairs(found).map((pair, k) => ({
    names: pair.parts.map((part) => names[part]),
    ...pair,
    triangles: found.clashes[k].map(plainTriangle),
  }));

  /** Returns how many of them `check` confirmed in the time that there was. */
  function confirm<Pair extends { parts: number[] }>(
    pairs: Pair[],
    budget: typeof BUDGETS.apart,
    check: (pair: Pair) => boolean,
  ): number {
    const costOf = ({ parts }: Pair) =>
      parts.reduce((cost, part) => cost * (meshes[meshIndex[part]].indices.length / 3), 1);
    const affordable = pairs
      .filter((pair) => costOf(pair) <= budget.trianglePairs)
      .sort((a, b) => costOf(a) - costOf(b));
    const deadline = performance.now() + budget.milliseconds;
    return affordable.filter((pair) => performance.now() < deadline && check(pair)).length;
  }

  const confirmed = { confirmedApart: 0, confirmedKinds: 0 };
  const disagreement = disagreementOf(() => {
    reference.checkWitnesses(found, margin);
    const leftOut = pairsLeftOut(found.pairs, scene).map((parts) => ({ parts }));
    confirmed.confirmedApart = confirm(leftOut, BUDGETS.apart, ({ parts }) => {
      reference.checkApart(parts, margin);
      return true;
    });
    const surfaceAt = surfacesOf(scene);
    confirmed.confirmedKinds = confirm(clashes, BUDGETS.kinds, (pair) => checkName(pair, scene, surfaceAt));
  });
  return {
    candidates: candidates.length / 2,
    tolerance: tolerance ?? null,
    milliseconds,
    disagreement,
    ...confirmed,
    clashes,
  };
}

function plainTriangle({ object, faceIndex, index, corners }: ClashTriangle) {
  return { mesh: object.name, faceIndex, index, corners: corners.map((corner) => corner.toArray()) };
}
