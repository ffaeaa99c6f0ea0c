// Reads a mesh set back, and checks each mesh's tree against the layout of shaders/meshes/set.wgsl.

import type { MeshSet, TriangleMesh } from 'webgpu-broadphase';
import { mat3d, quatd } from 'wgpu-matrix';
import { download } from '../device.js';
import { fail } from './common.js';

const TABLE_WORD = 32;
const NODE_TAG = 7;

/** Throws unless each triangle is in one leaf, as it was given, and within every box above it. Returns the trees' sizes. */
export async function checkMeshSet(device: GPUDevice, set: MeshSet, meshes: (TriangleMesh | undefined)[]) {
  const words = new Uint32Array(await download(device, set.binding, set.binding.buffer.size));
  return meshes.map((mesh, index) => {
    const [firstQuad, nodeCount] = words.subarray(TABLE_WORD + 4 * index);
    return checkTree(
      `mesh ${index}`,
      words.subarray(4 * firstQuad),
      nodeCount,
      mesh ?? { positions: new Float32Array() },
    );
  });
}

function checkTree(name: string, words: Uint32Array, nodeCount: number, { positions, indices }: TriangleMesh) {
  const floats = new Float32Array(words.buffer, words.byteOffset);
  const seen = new Set<number>();
  let depth = 0;

  function checkFace(face: number, boxes: Box[]): void {
    const at = 24 * nodeCount + 12 * face;
    const triangle = [0, 1, 2].reduce((sum, k) => sum + (words[at + 4 * k + 3] >>> 24) * 256 ** k, 0);
    if (seen.has(triangle)) fail(`${name} has triangle ${triangle} twice`);
    seen.add(triangle);
    const given = [0, 1, 2].map((k) => 3 * (indices?.[3 * triangle + k] ?? 3 * triangle + k));
    if (!given.every((from) => positions.subarray(from, from + 3).every(Number.isFinite))) return;
    for (const [k, from] of given.entries()) {
      const corner = floats.subarray(at + 4 * k, at + 4 * k + 3);
      if (corner.some((value, axis) => value !== positions[from + axis])) fail(`${name} changed triangle ${triangle}`);
      if (!boxes.every((holds) => holds(corner))) fail(`${name} has triangle ${triangle} outside a box`);
    }
  }

  function checkNode(node: number, place: number, boxes: Box[]): void {
    depth = Math.max(depth, boxes.length + 1);
    if (words[16 * node + 11] !== place + 1) fail(`${name}: node ${node} does not know its place`);
    for (let k = 0; k < 4; k++) {
      const link = words[16 * node + 12 + k];
      const within = [...boxes, childBox(words.subarray(16 * node), floats.subarray(16 * node), k)];
      if (link % 8 === NODE_TAG) checkNode(link >>> 3, 4 * node + k, within);
      else for (let face = 0; face < link % 8; face++) checkFace((link >>> 3) + face, within);
    }
  }

  checkNode(0, -1, []);
  const triangles = indices ? indices.length / 3 : positions.length / 9;
  if (seen.size !== triangles) fail(`${name} has ${seen.size} of ${triangles} triangles`);
  return { nodeCount, depth };
}

type Box = (point: Float32Array) => boolean;

function childBox(words: Uint32Array, center: Float32Array, k: number): Box {
  const turn = words[3];
  const quaternion = [(turn >> 21) / 1024, ((turn << 11) >> 21) / 1024, ((turn << 22) >> 22) / 512, 1];
  const frame = mat3d.fromQuat(quatd.normalize(quaternion));
  const size = new Float32Array(Uint32Array.from([1, 11, 21], (shift) => (words[7] << shift) & 0x7fe00000).buffer);
  const [lo, hi] = [4, 8].map((at) =>
    [0, 1, 2].map((axis) => (((words[at + axis] >>> (8 * k)) & 255) / 255 - 0.5) * size[axis]),
  );
  return (point) =>
    [0, 1, 2].every((axis) => {
      const along = [0, 1, 2].reduce((sum, row) => sum + (point[row] - center[row]) * frame[4 * axis + row], 0);
      return lo[axis] <= along && along <= hi[axis];
    });
}
