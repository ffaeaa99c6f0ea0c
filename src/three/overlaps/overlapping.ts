import type { Object3D, WebGPURenderer } from 'three/webgpu';
import { checkClashes, type TriangleMesh } from '../../arguments/clashes.js';
import type { FitOptions } from '../../arguments/fit.js';
import { checkOptions, type Keys } from '../../arguments/keys.js';
import { MARGIN_HINTS } from '../../arguments/pairs.js';
import { checkChoice } from '../../arguments/values.js';
import { findClashesAmong } from '../../clashes/one-call.js';
import { fitBounds } from '../../fit/one-call.js';
import type { Volumes } from '../../kinds/kinds.js';
import { findPairs } from '../../pairs/one-call.js';
import { transformBounds } from '../../transform/one-call.js';
import { deviceOf } from '../internals/backend.js';
import { gatherParts, type Part } from './gather.js';
import { growVolumes } from './grow.js';
import type { PartOptions } from './parts.js';
import { type Parts, roundParts } from './rounding.js';
import { type ClashTriangle, collectTriangles } from './triangles.js';

export interface OverlapOptions extends Partial<FitOptions>, PartOptions {
  margin?: number;
  /** Keeps only the parts whose triangles meet, or come within `margin` as a true distance. */
  exact?: boolean;
  /** Called as each step ends, to show progress. */
  onStep?: (step: 'collect' | 'fit' | 'transform' | 'pairs' | 'clashes') => void;
}

export interface Overlaps extends Parts {
  /** Each two parts whose volumes overlap or, with `exact`, whose triangles do. */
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

const OPTIONS: Keys<OverlapOptions> = {
  kind: 'string',
  method: 'string',
  margin: 'number',
  exact: 'any',
  partOf: 'function',
  onStep: 'function',
  tuning: 'string',
};

/** Fits a volume (by default a tight OBB) to each mesh and instance under `object`, and finds those that overlap. */
export function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options: OverlapOptions & { exact: true },
): Promise<ExactOverlaps>;
export function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options?: OverlapOptions,
): Promise<Overlaps & Partial<ExactOverlaps>>;
export async function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options: OverlapOptions = {},
): Promise<Overlaps & Partial<ExactOverlaps>> {
  checkOptions('findOverlappingMeshes()', options, OPTIONS, MARGIN_HINTS);
  const { exact = false, kind = 'obb', method, margin, partOf, onStep, tuning } = options;
  checkChoice('exact', exact, [true, false]);
  const device = renderer && 'queue' in renderer ? renderer : await deviceOf(renderer);
  const gathered = gatherParts(object, partOf);
  const { collected, errors } = roundParts(gathered);
  const drawn = exact ? collectTriangles(gathered, collected) : null;
  const { parts, meshes, matrices, boundsIndex } = collected;
  onStep?.('collect');
  const localVolumes = await fitBounds(device, meshes, { kind, method, tuning });
  onStep?.('fit');
  const volumes = await transformBounds(device, localVolumes, matrices, { boundsIndex, tuning });
  growVolumes(volumes, errors);
  onStep?.('transform');
  const candidates = await findPairs(device, volumes, { margin, tuning });
  onStep?.('pairs');
  const resultFor = (pairs: Uint32Array): Overlaps => {
    const overlapping = inTwos(pairs, (part) => parts[part]);
    return { ...collected, overlapping, pairs, localVolumes, volumes };
  };
  if (!drawn) return resultFor(candidates);

  const checked = checkClashes(drawn.meshes, matrices, { meshIndex: boundsIndex, margin });
  const scene = { ...checked, meshes: drawn.meshes, matrices: collected.worldMatrices, tuning };
  const { pairs, triangles } = await findClashesAmong(device, scene, candidates);
  onStep?.('clashes');
  const clashes = inTwos(pairs, (part, at) => drawn.describe(part, triangles[at]));
  return { ...resultFor(pairs), clashes, candidates, triangleMeshes: drawn.meshes };
}

function inTwos<T>(pairs: Uint32Array, itemOf: (part: number, at: number) => T): [T, T][] {
  const itemAt = (at: number) => itemOf(pairs[at], at);
  return Array.from({ length: pairs.length / 2 }, (_, k) => [itemAt(2 * k), itemAt(2 * k + 1)]);
}
