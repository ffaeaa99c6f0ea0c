// Takes candidate pairs of parts down to their triangles, some thousands at a time.
import type { CheckedRules, Finding } from '../arguments/clashes.js';
import { FREE_SLOT } from '../constants.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { leastToleranceOf, toleranceOf } from '../math/clash-lengths.js';
import { uprightBox } from '../math/mesh-box.js';
import { findBuried } from './burial.js';
import type { ClashMeshes } from './meshes.js';
import { type Case, nameCases } from './naming.js';
import type { Outline } from './outline.js';
import { type Pair, type PartMesh, type PlacedPart, placePart } from './parts.js';
import { searchPairs, type Witness } from './search.js';
import { createWorkshop, type Limits, type Workshop } from './workshop.js';

/** It has been checked, and nothing else changes it. */
export interface ClashScene extends CheckedRules, TuningOptions {
  meshes: ClashMeshes;
  outlines: (Outline | undefined)[];
  matrices: Float32Array | Float64Array;
  meshIndex: Uint32Array;
}

const PAIRS_AT_ONCE = 2 ** 15;
/** Up to so many triangles, better trees save more time than they take to build. */
const REFINED = { forEachPair: 100, forNaming: 2 ** 18 };

/** The pairs that clash, in their order. Without `classify`, only their triangles count, and the points of buried parts. */
export async function judgePairs(
  device: GPUDevice,
  scene: ClashScene,
  candidates: Uint32Array,
  lowerLimits?: Partial<Limits>,
): Promise<Finding[]> {
  const { outlines, matrices, meshIndex, onProgress } = scene;
  const hasTriangles = (part: number) => outlines[meshIndex[part]] !== undefined;
  const flat = candidates.filter((part, at) => hasTriangles(part) && hasTriangles(candidates[at ^ 1]));
  const used = new Set<number>();
  for (const part of flat) used.add(meshIndex[part]);
  const sections = await scene.meshes.sections(
    used,
    Math.max((REFINED.forEachPair * flat.length) / 2, scene.classify ? REFINED.forNaming : 0),
  );
  const meshes: PartMesh[] = [];
  for (const mesh of used) {
    const outline = outlines[mesh] as Outline;
    // Only naming gains by a closer box.
    meshes[mesh] = { outline, box: scene.classify ? outline.snugBox() : uprightBox(outline), sections: sections[mesh] };
  }
  const placed: PlacedPart[] = Array(meshIndex.length);
  const partAt = (id: number) => (placed[id] ??= placePart(id, meshes[meshIndex[id]], matrices));

  const workshop = await createWorkshop(device, scene.tuning, lowerLimits);
  const findings: Finding[] = [];
  try {
    for (let first = 0; first < flat.length; first += 2 * PAIRS_AT_ONCE) {
      const pairs: Pair[] = [];
      for (let at = first; at < Math.min(first + 2 * PAIRS_AT_ONCE, flat.length); at += 2) {
        const [a, b] = [partAt(flat[at]), partAt(flat[at + 1])];
        pairs.push({ parts: [a, b], tolerance: toleranceOf(a, b, scene.tolerance) });
      }
      const report = (share: number) => onProgress?.((first + 2 * pairs.length * share) / flat.length);
      report(0);
      const cases = await findCases(workshop, pairs, scene);
      report(1 / 5);
      if (scene.classify) await nameCases(workshop, cases, (share) => report((1 + 4 * share) / 5));
      for (const { finding } of cases) findings.push(finding);
    }
  } finally {
    workshop.destroy();
  }
  onProgress?.(1);
  return findings;
}

/** The pairs whose surfaces meet or come within the margin, and those with a part that is buried. */
async function findCases(workshop: Workshop, pairs: Pair[], { margin, classify }: CheckedRules): Promise<Case[]> {
  const marginOf = () => margin;
  // A gap that is too small to be told from none is a touch.
  const touchOf = ({ parts }: Pair) => Math.min(margin, leastToleranceOf(parts[0], parts[1]));
  const within = await searchPairs(workshop, pairs, { goal: 'meet', marginOf, describes: classify && margin === 0 });
  const closeOnes = () => pairs.filter((pair) => within.has(pair));
  const tellsNear = classify && margin > 0;
  const contacts = tellsNear
    ? await searchPairs(workshop, closeOnes(), { goal: 'meet', marginOf: touchOf, describes: true })
    : within;
  const buried = await findBuried(
    workshop,
    pairs.filter((pair) => !contacts.has(pair)),
  );
  const nearOnes = tellsNear ? closeOnes().filter((pair) => !contacts.has(pair) && !buried.has(pair)) : [];
  const gaps = await searchPairs(workshop, nearOnes, { goal: 'gap', marginOf, describes: true });

  const cases: Case[] = [];
  for (const pair of pairs) {
    const [contact, gap, burial] = [contacts.get(pair), gaps.get(pair), buried.get(pair)];
    const shown = contact ?? gap ?? (burial && witnessOfBurial(burial));
    if (!shown) continue;
    const { triangles, point, isShallow, sticksOut } = shown;
    const parts = [pair.parts[0].id, pair.parts[1].id];
    const finding: Finding = {
      parts,
      triangles,
      point,
      kind: gap ? 'near' : 'touching',
      distance: Math.min(gap?.gap ?? 0, margin),
    };
    cases.push({
      pair,
      finding,
      mayEnter: !gap && !isShallow,
      mayPass: contact !== undefined && !isShallow,
      sticksOut,
    });
  }
  return cases;
}

function witnessOfBurial(point: number[]): Witness {
  return {
    triangles: [FREE_SLOT, FREE_SLOT],
    point,
    gap: 0,
    isDoubtful: false,
    isShallow: false,
    sticksOut: [false, false],
  };
}
