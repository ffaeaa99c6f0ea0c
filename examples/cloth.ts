// The broad phase of a cloth's continuous collision detection: which vertices may pass through which faces, and which edges
// through each other, between two frames. It all stays on the GPU.
import { createElementFitter, createPairFinder, type Elements, type Span } from 'webgpu-broadphase';
import { edgesOf } from 'webgpu-broadphase/cpu';

export interface ClothOptions {
  vertexCount: number;
  /** Three vertex indices for each. */
  triangles: Uint32Array;
  /** The room in each of the two lists. */
  maxPairs: number;
}

export async function createClothCollider(device: GPUDevice, { vertexCount, triangles, maxPairs }: ClothOptions) {
  async function prepare({ indices, corners }: Elements) {
    const buffer = device.createBuffer({
      size: indices.byteLength,
      usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
    });
    device.queue.writeBuffer(buffer, 0, Uint32Array.from(indices));
    const count = indices.length / corners;
    const fitter = await createElementFitter(device, { kind: 'aabb', maxElements: count });
    return { fitter, set: { count, elements: { indices: { buffer }, corners }, volumes: fitter.volumes } };
  }
  const sets = await Promise.all([
    prepare({ indices: Uint32Array.from({ length: vertexCount }, (_, vertex) => vertex), corners: 1 }),
    prepare(edgesOf(triangles)),
    prepare({ indices: triangles, corners: 3 }),
  ]);
  const [vertices, edges, faces] = sets.map(({ set }) => set);
  const [vertexFaces, edgeEdges] = await Promise.all([
    createPairFinder(device, { kind: 'aabb', maxObjects: vertices.count, maxAgainst: faces.count, maxPairs }),
    createPairFinder(device, { kind: 'aabb', maxObjects: edges.count, maxAgainst: 0, maxPairs }),
  ]);

  /** Afterwards, run the narrow phase on each finder's `pairs`, with its `dispatchArgs`. `thickness` is the cloth's. */
  function encode(encoder: GPUCommandEncoder, positions: Span, nextPositions: Span, thickness = 0): void {
    for (const { fitter, set } of sets)
      fitter.encode(encoder, { positions, nextPositions, vertexCount, elements: set.elements, count: set.count });
    const second = { against: faces.volumes, againstCount: faces.count, againstElements: faces.elements };
    vertexFaces.encode(encoder, { ...vertices, ...second, margin: thickness });
    edgeEdges.encode(encoder, { ...edges, margin: thickness });
  }

  function destroy(): void {
    vertexFaces.destroy();
    edgeEdges.destroy();
    for (const { fitter, set } of sets) {
      fitter.destroy();
      set.elements.indices.buffer.destroy();
    }
  }

  return { vertexFaces, edgeEdges, encode, destroy };
}
