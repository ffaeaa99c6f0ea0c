import {
  type Clashes,
  type ClashNames,
  type ClashOptions,
  checkClashes,
  clashesOf,
  type NamedClashes,
} from '../arguments/clashes.js';
import { checkTriangleMeshes, type TriangleMesh } from '../arguments/meshes.js';
import { tagsAllow } from '../arguments/pairs.js';
import { FREE_SLOT } from '../constants.js';
import { checkDevice } from '../gpu/device.js';
import { checkNotLost } from '../gpu/failures.js';
import { growVolumes } from '../kinds/grow.js';
import { floatsPerVolume, type Volumes } from '../kinds/kinds.js';
import { blurOf, scaleOfPart } from '../math/clash-lengths.js';
import { linkOfMeshSet, type MeshSetLink, meshSetLinks } from '../meshes/link.js';
import type { MeshSet } from '../meshes/types.js';
import { findPairs } from '../pairs/one-call.js';
import { transformBounds } from '../transform/one-call.js';
import { copiesOf, meshesInArrays } from './array-meshes.js';
import { type ClashScene, judgePairs } from './judge.js';
import { meshesInSet } from './kept-meshes.js';

/**
 * The parts that meet, come within `margin` or lie in one another, and for each pair its kind, its depth or gap, and a
 * point to look at. A part is a mesh under a column-major 4×4 affine matrix. A kept set saves building the meshes' trees.
 */
export function findClashes(
  device: GPUDevice,
  meshes: readonly TriangleMesh[] | MeshSet,
  matrices: Float32Array,
  options?: ClashOptions & { classify?: true },
): Promise<NamedClashes>;
export function findClashes(
  device: GPUDevice,
  meshes: readonly TriangleMesh[] | MeshSet,
  matrices: Float32Array,
  options?: ClashOptions,
): Promise<Clashes & Partial<ClashNames>>;
export async function findClashes(
  device: GPUDevice,
  given: readonly TriangleMesh[] | MeshSet,
  matrices: Float32Array,
  options: ClashOptions = {},
) {
  checkDevice(device);
  checkNotLost(device);
  const [set, arrays] = [given as MeshSet, given as TriangleMesh[]];
  const link = meshSetLinks.has(set) ? linkOfMeshSet(device, 'meshes', set) : undefined;
  if (!link) checkTriangleMeshes(arrays);
  const checked = checkClashes((link?.meshes ?? arrays).length, matrices, options);
  if (link) checkNoneRemoved(link, checked.meshIndex);
  const { tuning } = options;
  const { traits, meshIndex } = checked;
  const pairs = options.pairs?.filter((_, at, all) => tagsAllow(traits, all[at & ~1], traits, all[at | 1]));
  const meshes = link ? meshesInSet(set, link) : meshesInArrays(device, copiesOf(arrays), tuning);
  try {
    const placing = { ...checked, meshes, matrices: matrices.slice(), tuning };
    const scene = {
      ...placing,
      outlines: await meshes.outlines(new Set(pairs?.map((part) => meshIndex[part]) ?? meshIndex)),
    };
    const candidates = pairs ?? (await findCandidates(device, scene, await boxesOf(device, scene)));
    return clashesOf(await judgePairs(device, scene, candidates), checked.classify);
  } finally {
    meshes.destroy();
  }
}

function checkNoneRemoved({ meshes }: MeshSetLink, meshIndex: Uint32Array): void {
  const part = meshIndex.findIndex((mesh) => mesh !== FREE_SLOT && !meshes[mesh]);
  if (part >= 0)
    throw new RangeError(
      `Part ${part} has mesh ${meshIndex[part]}, which was removed from the set; give it another, or 0xffffffff for none.`,
    );
}

/** Each lies along its mesh's own axes, and turns with it. */
function boxesOf(
  device: GPUDevice,
  { outlines, matrices, meshIndex, tuning }: ClashScene & { matrices: Float32Array },
) {
  const floats = floatsPerVolume('obb');
  const data = new Float32Array(floats * outlines.length);
  for (const [index, outline] of outlines.entries()) {
    if (!outline) continue;
    const { center, half } = outline;
    data.set([...center, half[0], 0, 0, 0, half[1], 0, 0, 0, half[2]], floats * index);
  }
  const boundsIndex = meshIndex.map((mesh) => (outlines[mesh] ? mesh : FREE_SLOT));
  return transformBounds(device, { kind: 'obb', data }, matrices, { boundsIndex, tuning });
}

/** The parts whose volumes come within the margin, or are apart by no more than rounding. */
export function findCandidates(device: GPUDevice, scene: ClashScene, { kind, data }: Volumes): Promise<Uint32Array> {
  const { outlines, matrices, meshIndex, margin, traits, tuning } = scene;
  const growth = new Float64Array(3 * meshIndex.length);
  meshIndex.forEach((mesh, part) => {
    const outline = outlines[mesh];
    if (outline) growth.fill(blurOf(scaleOfPart(outline, matrices, 16 * part)), 3 * part, 3 * part + 3);
  });
  const grown = { kind, data: data.slice() };
  growVolumes(grown, growth);
  return findPairs(device, grown, { ...traits, margin, tuning });
}
