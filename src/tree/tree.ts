import copyVolumesSource from '../../shaders/tree/copy-volumes.kernel.wgsl';
import forksSource from '../../shaders/tree/forks.kernel.wgsl';
import { BUCKET, MAX_BUCKETS, TreeHeader } from '../../shaders/tree/layout.wgsl';
import { WORLD_ADVICE } from '../arguments/labels.js';
import { checkInteger, checkKind } from '../arguments/values.js';
import type { Commands } from '../gpu/commands.js';
import { roundUp } from '../gpu/device.js';
import { recorderOnDemand } from '../gpu/on-demand.js';
import { buildPass, type PassBuilder } from '../gpu/pass.js';
import { createPublicPass, type PassKeys } from '../gpu/public-pass.js';
import { ANY_SPAN } from '../gpu/span.js';
import { checkFlags, nextSerial } from '../gpu/status.js';
import { bytesPerVolume, KINDS, kindOptions } from '../kinds/kinds.js';
import { createTreeBuffer, QUAD_BYTES, type TreeBuffer } from './buffer.js';
import { createTreeBuilder } from './build.js';
import { type BuiltTree, treeLinks } from './link.js';
import { ANY_LABELS, createSetBinder, hasLabels, type ObjectSet, SET_KEYS } from './object-set.js';
import { createOrdering, type Order } from './ordering.js';
import { createTwinBuilder } from './twin.js';
import type { Tree, TreeInputs, TreeOptions } from './types.js';

const KEYS: PassKeys<TreeOptions, TreeInputs> = {
  creator: 'createTree()',
  options: { kind: 'string', maxObjects: 'number' },
  inputs: SET_KEYS,
  hints: { margin: 'pass it to the encode() of the pass that searches the tree.' },
};

/** A pass that builds a tree over a set of volumes, once or every frame, for others to search. */
export function createTree(device: GPUDevice, options: TreeOptions): Promise<Tree> {
  return createPublicPass(device, options, KEYS, buildTree);
}

async function buildTree(device: GPUDevice, options: TreeOptions): Promise<Tree> {
  const kind = checkKind('kind', options?.kind);
  const maxObjects = checkInteger('maxObjects', options.maxObjects, 0, BUCKET * MAX_BUCKETS);
  return buildPass(device, 'tree', options, (pass) => assemble(pass, { kind, maxObjects }));
}

function assemble(pass: PassBuilder, { kind, maxObjects }: TreeOptions) {
  const { report } = pass;
  const setting = `maxObjects ${maxObjects}`;
  const stride = KINDS[kind].isItsBounds ? 0 : roundUp(bytesPerVolume(kind), QUAD_BYTES);
  const createParts = () => createTreeBuffer(pass, maxObjects, setting, { volumeBytes: stride });
  const parts = createParts();
  const { buffer } = parts.nodes;
  const bindSet = createSetBinder(pass, { kind, capacity: maxObjects, setting: 'maxObjects', report, firstIndex: 0 });
  const order = createOrdering(pass, maxObjects, Math.max(maxObjects, 1), setting);
  const build = createTreeBuilder(pass, Math.max(maxObjects, 1), setting);
  const buildWithTwin = createTwinBuilder(pass, order, parts, () => ({
    parts: createParts(),
    slots: pass.memory.storage('twin slots', 4 * maxObjects, setting),
  }));
  const countInHeader = { buffer, offset: 4 * TreeHeader.at.objectCount };

  function buildShared(commands: Commands, parts: TreeBuffer, set: ObjectSet, setOrder: Order): void {
    // A query may bring a filter to any tree, and settles ties by the tags.
    build(commands, parts, set, setOrder, true);
    commands.run(pass.kernel(forksSource, {}), set.count.threads(BUCKET), {
      objectCount: set.count,
      nodes: parts.nodes,
      forks: parts.forks,
    });
    if (stride > 0) {
      commands.run(pass.kernel(copyVolumesSource, kindOptions(kind)), set.count.threads(), {
        stride: stride / 4,
        objectCount: set.count,
        volumes: set.volumes,
        leaves: parts.leaves,
        copies: parts.volumes,
      });
    }
  }

  const hardest = { volumes: ANY_SPAN, count: ANY_SPAN };
  const record = recorderOnDemand(
    pass.recorder,
    (commands, inputs: TreeInputs) => {
      const set = bindSet(commands, inputs);
      return { ...set, twin: buildWithTwin(commands, set, (...into) => buildShared(commands, ...into)) };
    },
    [hardest],
    { are: hasLabels, dryRuns: [{ ...hardest, ...ANY_LABELS }] },
  );

  const link: { pass: PassBuilder; built?: BuiltTree } = { pass };
  const tree = {
    kind,
    binding: { buffer },
    encode(encoder: GPUCommandEncoder, inputs: TreeInputs): void {
      const { count, tagged, hasWorlds, hasElements, twin } = record(encoder, inputs);
      const { most } = count;
      const serial = nextSerial(link.built?.serial ?? 0);
      link.built = {
        parts,
        twin,
        count: count.onGpu ? countInHeader : most,
        most,
        tagged,
        hasWorlds,
        hasElements,
        serial,
      };
    },
    read: () =>
      pass.read([], async (status) => {
        checkFlags(pass.label, status, WORLD_ADVICE);
        return { invalid: status.invalid };
      }),
  };
  treeLinks.set(tree, link);
  return tree;
}
