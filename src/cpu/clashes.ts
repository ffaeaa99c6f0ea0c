import {
  type CheckedRules,
  type Clashes,
  type ClashNames,
  type ClashOptions,
  checkClashes,
  clashesOf,
  type Finding,
  type NamedClashes,
} from '../arguments/clashes.js';
import { checkTriangleMeshes, type TriangleMesh, triangleCountOf } from '../arguments/meshes.js';
import { tagsAllow } from '../arguments/pairs.js';
import { FREE_SLOT } from '../constants.js';
import { overlapTriangleTriangle } from '../kinds/overlap.js';
import { leastToleranceOf, roundingOf, toleranceOf } from '../math/clash-lengths.js';
import { deepestPoint, findBurial, type Sample, sticksOut } from './clashes/depth.js';
import { gapBetween } from './clashes/facets.js';
import { findPassage } from './clashes/passage.js';
import { boundsWithin, type Surface, surfaceOf, trianglePairs } from './clashes/surface.js';

/** The parts that clash, and how, by trying all their triangles. No pair is undecided. */
export function findClashes(
  meshes: readonly TriangleMesh[],
  matrices: Float32Array,
  options?: ClashOptions & { classify?: true },
): NamedClashes;
export function findClashes(
  meshes: readonly TriangleMesh[],
  matrices: Float32Array,
  options?: ClashOptions,
): Clashes & Partial<ClashNames>;
export function findClashes(meshes: readonly TriangleMesh[], matrices: Float32Array, options: ClashOptions = {}) {
  checkTriangleMeshes(meshes);
  const { meshIndex, ...rules } = checkClashes(meshes.length, matrices, options);
  const isSolid = Array.from(meshIndex, (mesh) => mesh !== FREE_SLOT && triangleCountOf(meshes[mesh]) > 0);
  const surfaces: Surface[] = [];
  const surfaceAt = (part: number) =>
    (surfaces[part] ??= surfaceOf(meshes[meshIndex[part]], matrices.subarray(16 * part, 16 * part + 16)));
  const findings: Finding[] = [];
  for (const [i, j] of pairsToTry(meshIndex.length, options.pairs)) {
    if (!isSolid[i] || !isSolid[j]) continue;
    const [a, b] = [surfaceAt(i), surfaceAt(j)];
    if (!boundsWithin(a.whole, 0, b.whole, 0, Math.max(rules.margin, roundingOf(a, b)))) continue;
    const finding = tagsAllow(rules.traits, i, rules.traits, j) && judgePair(a, b, rules);
    if (finding) findings.push({ ...finding, parts: [i, j] });
  }
  rules.onProgress?.(1);
  return clashesOf(findings, rules.classify);
}

function* pairsToTry(count: number, given?: Uint32Array): Generator<[number, number]> {
  if (given) for (let at = 0; at < given.length; at += 2) yield [given[at], given[at + 1]];
  else for (let i = 0; i < count; i++) for (let j = i + 1; j < count; j++) yield [i, j];
}

/** Null if they are no pair. Without `classify`, only its triangles count. */
export function judgePair(
  a: Surface,
  b: Surface,
  { margin, tolerance: given, classify }: Pick<CheckedRules, 'margin' | 'tolerance' | 'classify'>,
): Omit<Finding, 'parts'> | null {
  const [rounding, least, tolerance] = [roundingOf(a, b), leastToleranceOf(a, b), toleranceOf(a, b, given)];
  const contact = firstWitness(a, b, Math.max(classify ? Math.min(margin, least) : margin, rounding));
  const burial = contact ? null : (findBurial(a, b, least) ?? findBurial(b, a, least));
  const near = contact || burial || !classify ? null : closestWitness(a, b, margin);
  const shown = contact ?? near ?? (burial && { triangles: [FREE_SLOT, FREE_SLOT], point: burial.point });
  if (!shown) return null;
  const { triangles, point } = shown;
  if (!classify) return { triangles, point, kind: 'touching', distance: 0 };

  const depthsOver = (depth: number) => [deepestPoint(a, b, depth), deepestPoint(b, a, depth)];
  const depths = near ? [null, null] : depthsOver(tolerance);
  const deepest = deeperOf(depths);
  const isWithin = (side: number) => !(side === 0 ? sticksOut(a, b, tolerance) : sticksOut(b, a, tolerance));
  if (deepest) {
    const kind = depths.some((depth, side) => depth && isWithin(side)) ? 'inside' : 'crossing';
    return { triangles, point: deepest.point, kind, distance: -deepest.gap };
  }
  if (isWithin(0) && isWithin(1)) return { triangles, point, kind: 'duplicate', distance: 0 };
  if (near) return { triangles, point, kind: 'near', distance: near.gap };
  const passage = contact && findPassage(a, b, tolerance);
  if (!passage) return { triangles, point, kind: 'touching', distance: 0 };
  return { triangles, point: passage, kind: 'crossing', distance: 0 - (deeperOf(depthsOver(least))?.gap ?? 0) };
}

function deeperOf([first, second]: (Sample | null)[]): Sample | null {
  return (first?.gap ?? 0) > (second?.gap ?? 0) ? first : second;
}

/** The lowest two triangles that are within `margin`. */
export function firstWitness(a: Surface, b: Surface, margin: number) {
  for (const [s, t] of trianglePairs(a, b, () => margin)) {
    if (overlapTriangleTriangle(a.triangles[s], b.triangles[t], margin))
      return { triangles: [s, t], ...gapBetween(a.facetAt(s), b.facetAt(t)) };
  }
  return null;
}

function closestWitness(a: Surface, b: Surface, margin: number) {
  let closest = firstWitness(a, b, margin);
  if (!closest) return null;
  for (const [s, t] of trianglePairs(a, b, () => closest?.gap ?? margin)) {
    const found = gapBetween(a.facetAt(s), b.facetAt(t));
    if (found.gap < closest.gap) closest = { triangles: [s, t], ...found };
  }
  return closest;
}
