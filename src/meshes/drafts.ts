// Cuts the binary trees of a batch into nodes of four children, and moves those into a set.
import descendSource from '../../shaders/meshes/build/descend.kernel.wgsl';
import { Draft, DraftLevel } from '../../shaders/meshes/build/drafts.wgsl';
import openSource from '../../shaders/meshes/build/open.kernel.wgsl';
import settleSource from '../../shaders/meshes/build/settle.kernel.wgsl';
import fitNodesSource from '../../shaders/meshes/fit-nodes.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import { createCounter } from '../gpu/count.js';
import { writeBuffer } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';
import { submitAndRead } from '../gpu/round-trip.js';
import { bindSpan } from '../gpu/span.js';
import { createScan } from '../sort/scan.js';
import { BATCH, type Batch } from './batch.js';
import { MAX_DEPTH } from './clusters.js';
import { mostNodesOver } from './layout.js';

const LEVELS_IN_A_SUBMIT = 8;
const TARGET_BYTES = 8;

export function createDrafter(pass: PassBuilder, batch: Batch, trees: { roots: GPUBuffer; branches: GPUBuffer }) {
  const { device, memory } = pass;
  const { faces, rootCount } = batch;
  const { roots, branches } = trees;
  const room = mostNodesOver(batch.faceCount) + rootCount;
  const drafts = memory.storage('drafts', Draft.bytes * room, BATCH);
  const draftMeshes = memory.storage('draft meshes', 4 * room, BATCH);
  const draftLevels = memory.storage('draft levels', DraftLevel.bytes * (MAX_DEPTH + LEVELS_IN_A_SUBMIT + 1));
  const targets = memory.storage('targets', TARGET_BYTES * room, BATCH);
  const scan = createScan(pass, 'drafts below', room, BATCH);
  const bindCounted = createCounter(pass, BATCH, room);
  writeBuffer(device, draftLevels, 0, Uint32Array.of(rootCount));

  function draftLevel(commands: Commands, level: number): void {
    const count = { buffer: draftLevels, offset: DraftLevel.bytes * level };
    const { count: draftCount } = bindCounted(commands, BATCH, count, []);
    const args = { level, draftCount, branches, draftLevels, drafts, draftMeshes, sums: scan.sums };
    commands.run(pass.kernel(openSource, {}), draftCount.threads(), { ...args, clusters: roots });
    const levels = scan.encode(commands, { items: draftCount });
    commands.run(pass.kernel(descendSource, {}), draftCount.threads(), { ...args, levels });
  }

  const recordLevels = pass.recorder(
    (commands, { first }: { first: number }) => {
      for (let level = first; level < first + LEVELS_IN_A_SUBMIT; level++) draftLevel(commands, level);
    },
    [{ first: 0 }],
  );

  /** `counts` has the number of drafts on each level. */
  const recordSettling = pass.silentRecorder(
    (commands, { meshes, counts }: { meshes: GPUBuffer | null; counts: number[] }) => {
      let end = counts.reduce((sum, count) => sum + count, 0);
      commands.run(pass.kernel(settleSource, {}), end, { faces, branches, drafts, targets, meshes });
      for (const count of counts.toReversed()) {
        end -= count;
        const level = bindSpan(device, BATCH, { buffer: targets, offset: TARGET_BYTES * end }, TARGET_BYTES, count);
        const args = { mesh: 0, identity: 0, firstNode: 0, targets: level, meshes };
        commands.run(pass.kernel(fitNodesSource, { KEEPS_FRAME: false }, pass.tuning.busyWorkgroup), count, args);
      }
    },
    [{ meshes: null, counts: Array(MAX_DEPTH).fill(0) }],
  );

  /** Returns the nodes on each level of each mesh, and the function that records their move to those meshes' indices. */
  async function run() {
    const counts = [rootCount];
    for (let first = 0; counts.length > first; first += LEVELS_IN_A_SUBMIT) {
      const range = { buffer: draftLevels, size: draftLevels.size };
      const [words] = await submitAndRead(
        pass,
        (encoder) => recordLevels(encoder, { first }),
        () => [range],
      );
      while (words[DraftLevel.words * counts.length] > 0) counts.push(words[DraftLevel.words * counts.length]);
    }
    const range = { buffer: draftMeshes, size: 4 * counts.reduce((sum, count) => sum + count) };
    const owners = await pass.read([range], (_, take) => take(range));
    const levels = Array.from(batch.firstFaces, (): number[] => []);
    let draft = 0;
    for (const [level, count] of counts.entries()) {
      for (const end = draft + count; draft < end; draft++) {
        const own = levels[owners[draft]];
        own[level] = (own[level] ?? 0) + 1;
      }
    }

    function settle(encoder: GPUCommandEncoder, meshes: GPUBuffer, indices: number[]): void {
      const words = new Uint32Array(2 * owners.length);
      const nodes = new Uint32Array(indices.length);
      owners.forEach((owner, at) => {
        words[2 * at] = indices[owner];
        words[2 * at + 1] = nodes[owner]++;
      });
      writeBuffer(device, targets, 0, words);
      recordSettling(encoder, { meshes, counts });
    }

    return { levels, settle };
  }

  return { run };
}
