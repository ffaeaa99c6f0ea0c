// The buffer of a mesh set, and which mesh lies where in it.
import { MeshEntry, TABLE_QUAD } from '../../shaders/meshes/set.wgsl';
import { MAX_WORLDS } from '../constants.js';
import { checkLimit, writeBuffer } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';
import { setMembers } from '../gpu/struct.js';
import { QUAD_BYTES } from '../tree/buffer.js';
import { mostBytesOfMesh, quadAfterTable, quadsOfMesh, SET_SPARE_BYTES } from './layout.js';
import type { KeptMesh, MeshShape } from './link.js';

/** A build sorts meshes as a tree does worlds. */
const MAX_MESHES = MAX_WORLDS;
/** A buffer that has been outgrown gets this much more room than it needs, so that it is seldom copied. */
const GROWTH = 9 / 8;

export type MeshStore = ReturnType<typeof createMeshStore>;

const quadsOf = ({ triangles, nodeCount }: KeptMesh) => quadsOfMesh(triangles, nodeCount);

export function createMeshStore({ device, memory, label }: PassBuilder) {
  const meshes: (KeptMesh | undefined)[] = [];
  const binding = { buffer: memory.storage('meshes', SET_SPARE_BYTES) };
  const { maxStorageBufferBindingSize, maxBufferSize } = device.limits;
  const mostQuads = Math.floor(Math.min(maxStorageBufferBindingSize, maxBufferSize) / QUAD_BYTES);
  const kept = { count: 0, triangles: 0, quads: 0 };
  let [tableRoom, end, firstFree, lastSerial] = [0, 0, 0, 0];

  function nextSerial(): number {
    lastSerial = (lastSerial % 0xffffffff) + 1;
    return lastSerial;
  }

  /** Throws unless meshes of so many triangles fit, however their trees turn out. */
  function checkRoomFor(triangleCounts: number[]): void {
    const count = kept.count + triangleCounts.length;
    if (count > MAX_MESHES) throw new RangeError(`${label} would have ${count} meshes, but the most is ${MAX_MESHES}.`);
    const triangles = triangleCounts.reduce((sum, more) => sum + more, kept.triangles);
    const used = SET_SPARE_BYTES + QUAD_BYTES * (meshes.length + kept.quads);
    const bytes = triangleCounts.reduce((sum, more) => sum + mostBytesOfMesh(more), used);
    checkLimit(device, bytes, `A mesh set of ${triangles} triangles`);
  }

  function tally(mesh: KeptMesh, sign: number): void {
    kept.count += sign;
    kept.triangles += sign * mesh.triangles;
    kept.quads += sign * quadsOf(mesh);
  }

  function writeEntries(first: number, count: number): void {
    const words = new Uint32Array(MeshEntry.words * count);
    for (let at = 0; at < count; at++) {
      const { firstQuad = 0, nodeCount = 0, identity = 0, serial = 0 } = meshes[first + at] ?? {};
      setMembers(words, MeshEntry, at, { firstQuad: nodeCount && firstQuad, nodeCount, identity, serial });
    }
    writeBuffer(device, binding.buffer, QUAD_BYTES * (TABLE_QUAD + first), words);
  }

  /** Moves the meshes side by side into a new buffer, with room for so many more entries and quads. */
  function move(entries: number, moreQuads: number): void {
    const needed = kept.quads + moreQuads;
    const roomy = kept.count > 0 && GROWTH * (quadAfterTable(entries) + needed) < mostQuads - quadAfterTable(0);
    const grown = (room: number) => Math.floor(roomy ? GROWTH * room : room);
    const buffer = memory.storage('meshes', QUAD_BYTES * (quadAfterTable(grown(entries)) + grown(needed)));
    const encoder = device.createCommandEncoder({ label });
    tableRoom = grown(entries);
    end = quadAfterTable(tableRoom);
    for (const mesh of meshes) {
      if (!mesh) continue;
      const [from, to, bytes] = [mesh.firstQuad, end, quadsOf(mesh)].map((quads) => QUAD_BYTES * quads);
      if (bytes > 0) encoder.copyBufferToBuffer(binding.buffer, from, buffer, to, bytes);
      mesh.firstQuad = end;
      end += quadsOf(mesh);
    }
    device.queue.submit([encoder.finish({ label })]);
    memory.free(binding.buffer);
    binding.buffer = buffer;
    writeEntries(0, meshes.length);
  }

  /** Gives new meshes their room and their indices. */
  function place(shapes: MeshShape[]): number[] {
    checkRoomFor(shapes.map(({ triangles }) => triangles));
    const added = shapes.map((shape): KeptMesh => {
      const serial = nextSerial();
      const nodeCount = shape.levels.reduce((sum, nodes) => sum + nodes, 0);
      return { ...shape, firstQuad: 0, nodeCount, identity: serial, serial };
    });
    const entries = Math.max(meshes.length, kept.count + added.length);
    const quads = added.reduce((sum, mesh) => sum + quadsOf(mesh), 0);
    if (entries > tableRoom || QUAD_BYTES * (end + quads) > binding.buffer.size) move(entries, quads);
    const indices = added.map((mesh) => {
      while (meshes[firstFree]) firstFree++;
      meshes[firstFree] = mesh;
      mesh.firstQuad = end;
      end += quadsOf(mesh);
      tally(mesh, 1);
      return firstFree;
    });
    if (indices.length > 0) writeEntries(indices[0], firstFree + 1 - indices[0]);
    return indices;
  }

  function remove(index: number): void {
    tally(meshes[index] as KeptMesh, -1);
    meshes[index] = undefined;
    firstFree = Math.min(firstFree, index);
    writeEntries(index, 1);
  }

  return { binding, meshes, nextSerial, checkRoomFor, place, remove };
}
