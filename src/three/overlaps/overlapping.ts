import type { Object3D, WebGPURenderer } from 'three/webgpu';
import type { TriangleMesh } from '../../arguments/clashes.js';
import type { FitOptions } from '../../arguments/fit.js';
import { checkChoice } from '../../arguments/values.js';
import { findClashes } from '../../clashes/one-call.js';
import { fitBounds } from '../../fit/one-call.js';
import type { Volumes } from '../../kinds/kinds.js';
import { findPairs } from '../../pairs/one-call.js';
import { transformBounds } from '../../transform/one-call.js';
import { deviceOf } from '../backend.js';
import { collectPartsFor, type Part, type PartOptions, type Parts } from './parts.js';
import { type ClashTriangle, createTriangleCollector } from './triangles.js';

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
  /** A volume for each of `meshes`, and one in the world for each of `parts`. */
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
  const { exact = false, kind = 'obb', method, margin, onStep } = options;
  const collector = checkChoice('exact', exact, [true, false]) ? createTriangleCollector() : null;
  const device = renderer && 'queue' in renderer ? renderer : await deviceOf(renderer);
  const collected = collectPartsFor(collector?.listener ?? null, object, options);
  const { parts, meshes, matrices, boundsIndex } = collected;
  onStep?.('collect');
  const localVolumes = await fitBounds(device, meshes, { kind, method });
  onStep?.('fit');
  const volumes = await transformBounds(device, localVolumes, matrices, { boundsIndex });
  onStep?.('transform');
  const candidates = await findPairs(device, volumes, { margin });
  onStep?.('pairs');
  const resultFor = (pairs: Uint32Array): Overlaps => {
    const overlapping = inTwos(pairs, (part) => parts[part]);
    return { ...collected, overlapping, pairs, localVolumes, volumes };
  };
  if (!collector) return resultFor(candidates);

  const { pairs, triangles } = await findClashes(device, collector.meshes, matrices, {
    meshIndex: boundsIndex,
    pairs: candidates,
    margin,
  });
  onStep?.('clashes');
  const clashes = inTwos(pairs, (part, at) => collector.describe(collected, part, triangles[at]));
  return { ...resultFor(pairs), clashes, candidates, triangleMeshes: collector.meshes };
}

function inTwos<T>(pairs: Uint32Array, itemOf: (part: number, at: number) => T): [T, T][] {
  const itemAt = (at: number) => itemOf(pairs[at], at);
  return Array.from({ length: pairs.length / 2 }, (_, k) => [itemAt(2 * k), itemAt(2 * k + 1)]);
}
