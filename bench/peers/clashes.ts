import { BufferAttribute, BufferGeometry, Matrix4 } from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import type { TriangleMesh } from 'webgpu-broadphase';

/** The pairs that three-mesh-bvh finds to intersect. It builds a tree for each mesh in a pair, with the default options. */
export function meshBvhClashes(
  meshes: readonly TriangleMesh[],
  matrices: Float32Array,
  { meshIndex, pairs }: { meshIndex: Uint32Array; pairs: Uint32Array },
): Uint32Array {
  const trees: MeshBVH[] = [];
  const treeOf = (part: number) => (trees[meshIndex[part]] ??= build(meshes[meshIndex[part]]));
  const [toFirst, second] = [new Matrix4(), new Matrix4()];
  const found: number[] = [];
  for (let at = 0; at < pairs.length; at += 2) {
    const [i, j] = [pairs[at], pairs[at + 1]];
    toFirst.fromArray(matrices, 16 * i).invert().multiply(second.fromArray(matrices, 16 * j));
    // Its walk of two trees at once, which is quicker than intersectsGeometry.
    if (treeOf(i).bvhcast(treeOf(j), toFirst, { intersectsTriangles: (a, b) => a.intersectsTriangle(b) }))
      found.push(i, j);
  }
  return Uint32Array.from(found);
}

function build({ positions, indices }: TriangleMesh): MeshBVH {
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(positions, 3));
  // The tree reorders the index.
  return new MeshBVH(geometry.setIndex(indices ? new BufferAttribute(indices.slice(), 1) : null));
}
