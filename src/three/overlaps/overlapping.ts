import type { Object3D, WebGPURenderer } from 'three/webgpu';
import {
  CLASH_HINTS,
  CLASH_RULE_KEYS,
  type ClashNames,
  type ClashRules,
  checkClashRules,
  namesOf,
  packFindings,
} from '../../arguments/clashes.js';
import type { FitOptions } from '../../arguments/fit.js';
import { checkOptions, type Keys } from '../../arguments/keys.js';
import { checkTriangleMeshes, type TriangleMesh } from '../../arguments/meshes.js';
import { checkChoice } from '../../arguments/values.js';
import { meshesInArrays } from '../../clashes/array-meshes.js';
import { judgePairs } from '../../clashes/judge.js';
import { findCandidates } from '../../clashes/one-call.js';
import { fitBounds } from '../../fit/one-call.js';
import { growVolumes } from '../../kinds/grow.js';
import type { Volumes } from '../../kinds/kinds.js';
import { findPairs } from '../../pairs/one-call.js';
import { transformBounds } from '../../transform/one-call.js';
import { deviceOf } from '../internals/backend.js';
import { gatherParts, type Part } from './gather.js';
import type { PartOptions } from './parts.js';
import { type Parts, roundParts } from './rounding.js';
import { type ClashTriangle, collectTriangles } from './triangles.js';

/** `filters` and `groups` are in the order of `collectParts`. `tolerance`, `classify` and `onProgress` need `exact`. */
export interface OverlapOptions extends Partial<FitOptions>, PartOptions, ClashRules {
  /** Keeps only the parts that meet, come within `margin` as a true distance or lie in one another, and names each pair. */
  exact?: boolean;
  /** Called as each step ends, to show progress. */
  onStep?: (step: 'collect' | 'fit' | 'transform' | 'pairs' | 'clashes') => void;
}

export interface Overlaps extends Parts {
  /** Each two parts whose volumes overlap or, with `exact`, that clash. */
  overlapping: [Part, Part][];
  /** The same as flat indices into `parts`. */
  pairs: Uint32Array;
  /** A volume for each of `meshes`, and one for each of `parts` that is relative to `origin`. */
  localVolumes: Volumes;
  volumes: Volumes;
}

export interface ExactOverlaps extends Overlaps {
  /** For each of `overlapping`, a triangle of each part that shows the clash. */
  clashes: [ClashTriangle, ClashTriangle][];
  /** The flat pairs whose volumes overlap, all of which were tested. */
  candidates: Uint32Array;
  /** Each of `meshes` with its triangles, as `findClashes` takes them. */
  triangleMeshes: Required<TriangleMesh>[];
}

/** Its `points` are in the world. */
export interface NamedOverlaps extends ExactOverlaps, ClashNames<Float64Array> {}

const OPTIONS: Keys<OverlapOptions> = {
  ...CLASH_RULE_KEYS,
  kind: 'string',
  method: 'string',
  exact: 'any',
  partOf: 'function',
  onStep: 'function',
  tuning: 'string',
};

/** Fits a volume (by default a tight OBB) to each mesh and instance under `object`, and finds those that overlap. */
export function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options: OverlapOptions & { exact: true; classify?: true },
): Promise<NamedOverlaps>;
export function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options: OverlapOptions & { exact: true },
): Promise<ExactOverlaps & Partial<NamedOverlaps>>;
export function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options?: OverlapOptions,
): Promise<Overlaps & Partial<NamedOverlaps>>;
export async function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options: OverlapOptions = {},
): Promise<Overlaps & Partial<NamedOverlaps>> {
  checkOptions('findOverlappingMeshes()', options, OPTIONS, CLASH_HINTS);
  const { exact = false, kind = 'obb', method, partOf, onStep, tuning } = options;
  checkChoice('exact', exact, [true, false]);
  for (const key of ['tolerance', 'classify', 'onProgress'] as const)
    if (!exact && options[key] !== undefined)
      throw new TypeError(`'${key}' is only for exact clashes; add exact: true.`);
  const device = renderer && 'queue' in renderer ? renderer : await deviceOf(renderer);
  const gathered = gatherParts(object, partOf);
  const { collected, errors } = roundParts(gathered);
  const drawn = exact ? collectTriangles(gathered, collected) : null;
  const { parts, meshes, matrices, boundsIndex } = collected;
  const rules = checkClashRules(options, parts.length);
  onStep?.('collect');
  const localVolumes = await fitBounds(device, meshes, { kind, method, tuning });
  onStep?.('fit');
  const volumes = await transformBounds(device, localVolumes, matrices, { boundsIndex, tuning });
  growVolumes(volumes, errors);
  onStep?.('transform');
  const resultFor = (pairs: Uint32Array): Overlaps => {
    const overlapping = inTwos(pairs, (part) => parts[part]);
    return { ...collected, overlapping, pairs, localVolumes, volumes };
  };
  if (!drawn) {
    const pairs = await findPairs(device, volumes, { ...rules.traits, margin: rules.margin, tuning });
    onStep?.('pairs');
    return resultFor(pairs);
  }

  checkTriangleMeshes(drawn.meshes);
  const trees = meshesInArrays(device, drawn.meshes, tuning);
  try {
    const outlines = await trees.outlines(new Set(boundsIndex));
    const scene = {
      ...rules,
      meshes: trees,
      outlines,
      matrices: collected.worldMatrices,
      meshIndex: boundsIndex,
      tuning,
    };
    const candidates = await findCandidates(device, scene, volumes);
    onStep?.('pairs');
    const findings = await judgePairs(device, scene, candidates);
    onStep?.('clashes');
    const pairs = packFindings(Uint32Array, findings, 'parts');
    const clashes = inTwos(pairs, (part, at) =>
      drawn.describe(part, findings[at >> 1].triangles[at & 1], findings[at >> 1].point),
    );
    const names = rules.classify && namesOf(findings, packFindings(Float64Array, findings, 'point'));
    return { ...resultFor(pairs), ...names, clashes, candidates, triangleMeshes: drawn.meshes };
  } finally {
    trees.destroy();
  }
}

function inTwos<T>(pairs: Uint32Array, itemOf: (part: number, at: number) => T): [T, T][] {
  const itemAt = (at: number) => itemOf(pairs[at], at);
  return Array.from({ length: pairs.length / 2 }, (_, k) => [itemAt(2 * k), itemAt(2 * k + 1)]);
}
