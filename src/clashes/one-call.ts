import {
  type Clashes,
  type ClashOptions,
  checkClashes,
  type TriangleMesh,
  triangleCountOf,
} from '../arguments/clashes.js';
import { FREE_SLOT } from '../constants.js';
import { checkDevice } from '../gpu/device.js';
import { checkNotLost } from '../gpu/failures.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { floatsPerVolume } from '../kinds/kinds.js';
import { findPairs } from '../pairs/one-call.js';
import { transformBounds } from '../transform/one-call.js';
import { type ClashScene, findWitnesses } from './batches.js';
import { boxAround } from './sections.js';

/**
 * The parts whose triangles meet or come within `margin`, and for each pair two triangles that show it. A part is a
 * mesh under a column-major 4×4 affine matrix. Touching counts; lying wholly inside another part does not.
 */
export async function findClashes(
  device: GPUDevice,
  meshes: readonly TriangleMesh[],
  matrices: Float32Array,
  options: ClashOptions & TuningOptions = {},
): Promise<Clashes> {
  checkDevice(device);
  checkNotLost(device);
  const checked = checkClashes(meshes, matrices, options);
  const scene = { ...checked, meshes: copiesOf(meshes), matrices: matrices.slice(), tuning: options.tuning };
  const pairs = options.pairs?.slice() ?? (await pairsOfBoxes(device, scene));
  return findClashesAmong(device, scene, pairs);
}

/** The pairs that clash, in a scene that has been checked and that nothing else changes. Its matrices may be float64. */
export async function findClashesAmong(device: GPUDevice, scene: ClashScene, pairs: Uint32Array): Promise<Clashes> {
  const triangles = await findWitnesses(device, scene, pairs);
  const clashes = (_: number, at: number) => triangles[at] !== FREE_SLOT;
  return { pairs: pairs.filter(clashes), triangles: triangles.filter(clashes) };
}

/** Batches are uploaded later, and the caller may reuse its arrays at once. Meshes that share positions still do. */
function copiesOf(meshes: readonly TriangleMesh[]): TriangleMesh[] {
  const copies = new Map<Float32Array, Float32Array>();
  return meshes.map(({ positions, indices }) => {
    const copy = copies.get(positions) ?? positions.slice();
    copies.set(positions, copy);
    return { positions: copy, indices: indices?.slice() };
  });
}

/** The parts whose boxes overlap. Each box lies along its mesh's own axes, and turns with it. */
async function pairsOfBoxes(device: GPUDevice, scene: ClashScene & { matrices: Float32Array }) {
  const { meshes, matrices, meshIndex, margin, tuning } = scene;
  const floats = floatsPerVolume('obb');
  const data = new Float32Array(floats * meshes.length);
  const counts = meshes.map(triangleCountOf);
  for (const [index, mesh] of meshes.entries()) {
    if (counts[index] === 0) continue;
    const { center, half } = boxAround(mesh, 0, counts[index]);
    data.set([...center, half[0], 0, 0, 0, half[1], 0, 0, 0, half[2]], floats * index);
  }
  const boundsIndex = meshIndex.map((mesh) => (counts[mesh] > 0 ? mesh : FREE_SLOT));
  const boxes = await transformBounds(device, { kind: 'obb', data }, matrices, { boundsIndex, tuning });
  return findPairs(device, boxes, { margin, tuning });
}
