// The meshes that one call adds to a set are built together, however many they are.
import { submitChecked } from '../gpu/failures.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Range } from '../gpu/readback.js';

/** What errors call it. */
export const BATCH = 'a batch of meshes';

export interface Batch {
  /** Those of all the meshes, one after another. */
  faces: GPUBuffer;
  faceCount: number;
  firstFaces: Uint32Array;
  /** How many meshes have any. */
  rootCount: number;
  /** Whether its trees just follow the curve, in upright boxes. Those are quicker to build, and slower to search. */
  rough: boolean;
}

export async function submitAndRead(pass: PassBuilder, record: (encoder: GPUCommandEncoder) => void, range: Range) {
  const submitted = submitChecked(pass.device, pass.label, record);
  const [, words] = await Promise.all([submitted, pass.read([range], (_, take) => take(range))]);
  return words;
}
