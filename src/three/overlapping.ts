import type { Object3D, WebGPURenderer } from 'three/webgpu';
import type { FitOptions } from '../checks/arguments.js';
import { fitBounds } from '../fit/one-call.js';
import type { Volumes } from '../kinds/kinds.js';
import { findPairs } from '../pairs/one-call.js';
import { transformBounds } from '../transform/one-call.js';
import { deviceOf } from './backend.js';
import { collectParts, type Part, type PartOptions, type Parts } from './parts.js';

export interface OverlapOptions extends Partial<FitOptions>, PartOptions {
  margin?: number;
  /** Called as each step ends, to show progress. */
  onStep?: (step: 'collect' | 'fit' | 'transform' | 'pairs') => void;
}

export interface Overlaps extends Parts {
  /** Each two parts whose volumes overlap. */
  overlapping: [Part, Part][];
  /** The same as flat indices into `parts`. */
  pairs: Uint32Array;
  /** A volume for each of `meshes`, and one in the world for each of `parts`. */
  localVolumes: Volumes;
  volumes: Volumes;
}

/** Fits a volume (by default a tight OBB) to each mesh and instance under `object`, and finds those that overlap. */
export async function findOverlappingMeshes(
  renderer: WebGPURenderer | GPUDevice,
  object: Object3D,
  options: OverlapOptions = {},
): Promise<Overlaps> {
  const { kind = 'obb', method, margin, onStep } = options;
  const device = renderer && 'queue' in renderer ? renderer : await deviceOf(renderer);
  const collected = collectParts(object, options);
  const { parts, meshes, matrices, boundsIndex } = collected;
  onStep?.('collect');
  const localVolumes = await fitBounds(device, meshes, { kind, method });
  onStep?.('fit');
  const volumes = await transformBounds(device, localVolumes, matrices, { boundsIndex });
  onStep?.('transform');
  const pairs = await findPairs(device, volumes, { margin });
  onStep?.('pairs');
  const overlapping = Array.from({ length: pairs.length / 2 }, (_, k): [Part, Part] => [
    parts[pairs[2 * k]],
    parts[pairs[2 * k + 1]],
  ]);
  return { ...collected, overlapping, pairs, localVolumes, volumes };
}
