// A tree of kind 'mesh'. shaders/tree/part.wgsl says what it holds.
import checkPartsSource from '../../shaders/tree/check-parts.kernel.wgsl';
import copyPartsSource from '../../shaders/tree/copy-parts.kernel.wgsl';
import { PART_QUADS } from '../../shaders/tree/part.wgsl';
import partBoxesSource from '../../shaders/tree/part-boxes.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { ANY_SPAN } from '../gpu/span.js';
import { bytesPerVolume } from '../kinds/kinds.js';
import { linkOfMeshSet } from '../meshes/link.js';
import type { MeshSet } from '../meshes/types.js';
import { QUAD_BYTES } from './buffer.js';
import { type BuiltTree, PART_ADVICE } from './link.js';
import { createSetBinder } from './object-set.js';
import { buildTree, type Contents } from './tree.js';
import type { PartInputs, Tree, TreeOptions } from './types.js';

const MATRIX_BYTES = 64;
const BOX_BYTES = /* @__PURE__ */ bytesPerVolume('obb');
/** Stands for any set in a plan's dry run. */
const ANY_MESH_SET = {} as MeshSet;

export function createPartTree(device: GPUDevice, options: TreeOptions): Promise<Tree> {
  return buildTree(device, options, partsFor);
}

function partsFor(pass: PassBuilder, capacity: number): Contents<PartInputs> {
  const { report } = pass;
  const boxes = pass.memory.storage('boxes', 2 * BOX_BYTES * capacity, `maxObjects ${capacity}`);
  const bindSet = createSetBinder(pass, { kind: 'obb', capacity, setting: 'maxObjects', report, firstIndex: 0 });

  const bind: Contents<PartInputs>['bind'] = (commands, inputs) => {
    const link = inputs.meshes === ANY_MESH_SET ? undefined : linkOfMeshSet(pass.device, 'meshes', inputs.meshes);
    const meshCount = link?.meshes.length ?? 0;
    const boxesFrom = (offset: number) => (link ? { buffer: boxes, offset, stride: 2 * BOX_BYTES } : ANY_SPAN);
    const set = bindSet(commands, { ...inputs, volumes: boxesFrom(BOX_BYTES) }, [
      ['matrices', inputs.matrices, MATRIX_BYTES],
      ['meshIndex', inputs.meshIndex ?? null, 4],
      ['sides', inputs.sides ?? null, 4],
      ['boxes', boxesFrom(0), BOX_BYTES],
    ]);
    const { count: objectCount } = set;
    if (!inputs.meshIndex && !objectCount.onGpu && objectCount.most > meshCount) {
      throw new RangeError(
        `count is ${objectCount.most}, but there are ${meshCount} meshes; pass a meshIndex, or a mesh for each part.`,
      );
    }
    const [matrices, meshIndex, sides, copied] = set.more;
    const meshes = link ? inputs.meshes.binding.buffer : null;
    const args = {
      meshCount,
      ignoreLastRow: Boolean(inputs.ignoreLastRow),
      objectCount,
      matrices,
      meshIndex,
      sides,
      meshes,
    };
    commands.run(pass.kernel(partBoxesSource, {}), objectCount.threads(), { ...args, boxes, report });
    return {
      set: { ...set, copied },
      placed: link && { meshes: inputs.meshes, changes: link.changes },
      keep: ({ volumes: copies, bucketRoom }) =>
        commands.run(pass.kernel(copyPartsSource, {}), objectCount.threads(), { ...args, bucketRoom, copies }),
    };
  };

  return {
    hardest: { meshes: ANY_MESH_SET, matrices: ANY_SPAN, count: ANY_SPAN },
    moreBytes: QUAD_BYTES * PART_QUADS,
    indexAdvice: PART_ADVICE,
    bind,
  };
}

/** Gives the buffer of a tree's meshes, or null in a dry run. If some have changed since, it checks that none is the tree's. */
export function useMeshesOf(
  pass: PassBuilder,
  commands: Commands,
  { placed, parts, most }: BuiltTree,
): GPUBuffer | null {
  const hasChanged =
    placed && linkOfMeshSet(pass.device, "The tree's mesh set", placed.meshes).changes !== placed.changes;
  const meshes = placed?.meshes.binding.buffer ?? null;
  const { bucketRoom, nodes, volumes: copies } = parts;
  commands.run(pass.kernel(checkPartsSource, {}), hasChanged ? most : 0, {
    bucketRoom,
    nodes,
    copies,
    meshes,
    report: pass.report,
  });
  return meshes;
}
