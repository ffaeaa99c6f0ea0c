// Builds sets for meshes that will be searched only once. Their trees are several times quicker to build, and slower to search.
import fitNodesSource from '../../../shaders/meshes/fit-nodes.kernel.wgsl';
import faceKeysSource from '../../../shaders/meshes/rough/face-keys.kernel.wgsl';
import fillLeavesSource from '../../../shaders/meshes/rough/fill-leaves.kernel.wgsl';
import linkNodesSource from '../../../shaders/meshes/rough/link-nodes.kernel.wgsl';
import { RoughMesh, RoughNode } from '../../../shaders/meshes/rough/plan.wgsl';
import { type TriangleMesh, triangleCountOf } from '../../arguments/meshes.js';
import type { Commands } from '../../gpu/commands.js';
import { countUpTo } from '../../gpu/count.js';
import { writeBuffer } from '../../gpu/device.js';
import { submitChecked } from '../../gpu/failures.js';
import { createMemory } from '../../gpu/memory.js';
import { buildPass, type PassBuilder, type PassOptions } from '../../gpu/pass.js';
import { bindSpan } from '../../gpu/span.js';
import { setMembers } from '../../gpu/struct.js';
import type { MeshBox } from '../../math/mesh-box.js';
import { createSort } from '../../sort/sort.js';
import { BATCH } from '../batch.js';
import { createMeshStore, type MeshStore } from '../store.js';
import { nodesByHeight, packNodes, roughShapeOf } from './plan.js';
import { joinMeshes, vertexRangeOf } from './vertices.js';

/** A mesh that has been checked and has triangles, all of which lie in `box`. */
export interface RoughSource extends TriangleMesh {
  box: MeshBox;
}

export type BuiltSet = Pick<MeshStore, 'binding' | 'meshes'>;
type RoughBatch = ReturnType<typeof planBatch>;

const total = (numbers: number[]) => numbers.reduce((sum, number) => sum + number, 0);

/** A set for each batch, whose meshes keep their indices. It resolves once the work is submitted. */
export async function buildRoughSets(device: GPUDevice, sources: RoughSource[][], options: PassOptions) {
  const scratch = createMemory(device, options.label ?? BATCH);
  try {
    const builder = await buildPass(device, BATCH, { ...options, maxEncodes: 1 }, (pass) => {
      const batches = sources.map((meshes) => planBatch(pass, meshes));
      return { sets: batches.map(({ store }) => store), run: createBuilder({ ...pass, memory: scratch }, batches) };
    });
    await builder.run().catch((error) => {
      builder.destroy();
      throw error;
    });
    return { sets: builder.sets as BuiltSet[], destroy: builder.destroy };
  } finally {
    scratch.destroy();
  }
}

function planBatch(pass: PassBuilder, meshes: RoughSource[]) {
  const shapes = meshes.map((mesh) => roughShapeOf(triangleCountOf(mesh)));
  const ranges = meshes.map(vertexRangeOf);
  const store = createMeshStore(pass);
  store.place(shapes);
  return {
    meshes,
    shapes,
    ranges,
    store,
    heights: nodesByHeight(shapes),
    faceCount: total(shapes.map(({ triangles }) => triangles)),
    vertexCount: total(ranges.map(({ count }) => count)),
  };
}

/** The batches take turns in the same scratch memory. */
function createBuilder(pass: PassBuilder, batches: RoughBatch[]): () => Promise<void> {
  const { device, memory, label } = pass;
  const { busyWorkgroup, itemRun } = pass.tuning;
  const most = (sizeOf: (batch: RoughBatch) => number) => Math.max(...batches.map(sizeOf));
  const [mostFaces, mostVertices] = [most((batch) => batch.faceCount), most((batch) => batch.vertexCount)];
  const joined = { positions: new Float32Array(3 * mostVertices), indices: new Uint32Array(3 * mostFaces) };
  const positions = memory.storage('positions', joined.positions.byteLength, BATCH);
  const indices = memory.storage('indices', joined.indices.byteLength, BATCH);
  const roughMeshes = memory.storage('rough meshes', RoughMesh.bytes * most(({ meshes }) => meshes.length), BATCH);
  const roughNodes = memory.storage('rough nodes', RoughNode.bytes * most(({ heights }) => total(heights)), BATCH);
  const sort = createSort(pass, mostFaces, BATCH);

  function plan(commands: Commands, { faceCount, shapes, heights, store }: RoughBatch): void {
    const meshes = store.binding.buffer;
    const faces = { roughMeshes, positions, indices };
    commands.run(pass.kernel(faceKeysSource, { ITEM_RUN: itemRun }, busyWorkgroup), Math.ceil(faceCount / itemRun), {
      ...faces,
      meshCount: shapes.length,
      faceCount,
      // As many as keep the end of the last face's keys within 32.
      faceBits: Math.clz32(faceCount),
      entries: sort.entries,
    });
    const entries = sort.encode(commands, countUpTo(faceCount), { lowest: 0, end: 32 });
    const [bottom, ...above] = heights;
    commands.run(pass.kernel(fillLeavesSource, {}, busyWorkgroup), bottom, { ...faces, roughNodes, entries, meshes });
    commands.run(pass.kernel(linkNodesSource, {}), total(above), { firstNode: bottom, roughNodes, meshes });
    let firstNode = bottom;
    for (const count of above) {
      const level = { buffer: roughNodes, offset: RoughNode.bytes * firstNode, stride: RoughNode.bytes };
      const targets = bindSpan(device, BATCH, level, RoughNode.bytes, count);
      const fit = pass.kernel(fitNodesSource, { KEEPS_FRAME: true }, busyWorkgroup);
      commands.run(fit, count, { mesh: 0, identity: 0, firstNode: 0, targets, meshes });
      firstNode += count;
    }
  }
  const record = pass.silentRecorder(plan, batches);

  function encode(encoder: GPUCommandEncoder, batch: RoughBatch): void {
    const shifts = joinMeshes(batch.meshes, batch.ranges, joined);
    writeBuffer(device, positions, 0, joined.positions.subarray(0, 3 * batch.vertexCount));
    writeBuffer(device, indices, 0, joined.indices.subarray(0, 3 * batch.faceCount));
    writeBuffer(device, roughMeshes, 0, packMeshes(batch, shifts));
    writeBuffer(device, roughNodes, 0, packNodes(batch.shapes, batch.heights));
    record(encoder, batch);
  }

  return async () => {
    // Each batch is packed while the GPU builds the one before.
    await Promise.all(batches.map((batch) => submitChecked(device, label, (encoder) => encode(encoder, batch))));
  };
}

function packMeshes({ meshes, shapes }: RoughBatch, shifts: number[]): Uint32Array {
  const words = new Uint32Array(RoughMesh.words * meshes.length);
  const floats = new Float32Array(words.buffer);
  let firstFace = 0;
  for (const [index, { box }] of meshes.entries()) {
    const faces = shapes[index].triangles;
    floats.set(box.center, RoughMesh.words * index + RoughMesh.at.centre);
    floats[RoughMesh.words * index + RoughMesh.at.reach] = Math.max(...box.half);
    setMembers(words, RoughMesh, index, { firstFace, faces, indexShift: shifts[index] });
    firstFace += faces;
  }
  return words;
}
