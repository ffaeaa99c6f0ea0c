import { FACE_QUADS, MeshEntry, MOMENT_QUADS, NODE_QUADS, TABLE_QUAD } from '../../shaders/meshes/set.wgsl';
import { submitChecked } from '../gpu/failures.js';
import { createMemory } from '../gpu/memory.js';
import { createReadback } from '../gpu/readback.js';
import { quadsOfMesh } from '../meshes/layout.js';
import type { KeptMesh, MeshSetLink } from '../meshes/link.js';
import type { MeshSet } from '../meshes/types.js';
import { QUAD_BYTES } from '../tree/buffer.js';
import { type ClashMeshes, LABEL, sectionOf } from './meshes.js';
import { type Outline, outlineOf, settled } from './outline.js';

/** Each with the serial that its mesh had on the GPU, which a refit changes. */
const keptOutlines = /* @__PURE__ */ new WeakMap<KeptMesh, { serial: number; outline: Outline }>();

/** Works on a copy of the set's buffer, so that the set may be changed or destroyed while the call is under way. */
export function meshesInSet({ binding }: MeshSet, link: MeshSetLink): ClashMeshes {
  const { device, tuning } = link.pass;
  const memory = createMemory(device, LABEL);
  const readback = createReadback({ device, memory, label: LABEL, maxEncodes: 1, compiling: [] }, tuning);
  const meshes = Array.from(link.meshes, (kept) => (kept?.triangles ? { ...kept, kept } : undefined));
  let copy: GPUBuffer;
  const copied = submitChecked(device, LABEL, (encoder) => {
    copy = memory.storage('meshes', binding.buffer.size);
    encoder.copyBufferToBuffer(binding.buffer, 0, copy, 0, binding.buffer.size);
  });

  async function readOutlines(stale: number[]): Promise<Outline[]> {
    const wanted = stale.map((index) => meshes[index] as KeptMesh & { kept: KeptMesh });
    const first = wanted.reduce((least, mesh) => Math.min(least, mesh.firstQuad), Infinity);
    const end = wanted.reduce(
      (most, mesh) => Math.max(most, mesh.firstQuad + quadsOfMesh(mesh.triangles, mesh.nodeCount)),
      0,
    );
    const table = { buffer: copy, offset: QUAD_BYTES * TABLE_QUAD, size: MeshEntry.bytes * meshes.length };
    const body = { buffer: copy, offset: QUAD_BYTES * first, size: QUAD_BYTES * (end - first) };
    const [entries, words] = await readback.read(
      [table, body],
      () => {},
      (take) => Promise.all([take(table), take(body)]),
    );
    const floats = new Float32Array(words.buffer);
    return wanted.map(({ firstQuad, nodeCount, triangles, kept }, k) => {
      const start = 4 * (firstQuad - first + (NODE_QUADS + MOMENT_QUADS) * nodeCount);
      const corners = floats.subarray(start, start + 4 * FACE_QUADS * triangles);
      const positions = new Float32Array(9 * triangles);
      for (let at = 0; at < positions.length; at++) positions[at] = corners[at + Math.floor(at / 3)];
      if (positions.some(Number.isNaN))
        throw new RangeError(
          `meshes[${stale[k]}]: its last refit left a triangle invalid; refit it with finite positions.`,
        );
      const outline = settled(outlineOf({ positions }));
      keptOutlines.set(kept, { serial: entries[MeshEntry.words * stale[k] + MeshEntry.at.serial], outline });
      return outline;
    });
  }

  return {
    async outlines(used) {
      const outlines = meshes.map((mesh) => {
        const known = mesh && keptOutlines.get(mesh.kept);
        return known?.serial === mesh?.serial ? known?.outline : undefined;
      });
      await copied;
      const stale = [...used].filter((index) => meshes[index] && !outlines[index]);
      if (stale.length > 0)
        for (const [k, outline] of (await readOutlines(stale)).entries()) outlines[stale[k]] = outline;
      return outlines;
    },
    sections: async () => meshes.map((mesh, index) => (mesh ? [sectionOf(copy, index, mesh)] : [])),
    destroy() {
      readback.destroy();
      memory.destroy();
    },
  };
}
