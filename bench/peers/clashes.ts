import { BufferAttribute, BufferGeometry, Matrix4 } from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import type { TriangleMesh } from 'webgpu-broadphase';

/** Its two ways to test one tree against another. Which is quicker depends on the scene. */
export const BVH_TESTS = {
  bvhcast: (a: MeshBVH, b: MeshBVH, bToA: Matrix4) =>
    a.bvhcast(b, bToA, { intersectsTriangles: (first, second) => first.intersectsTriangle(second) }),
  intersectsGeometry: (a: MeshBVH, b: MeshBVH, bToA: Matrix4) => a.intersectsGeometry(b.geometry, bToA),
};

/** The pairs that three-mesh-bvh finds to intersect. It builds a tree for each mesh in a pair, with the default options. */
export function meshBvhClashes(
  meshes: readonly TriangleMesh[],
  matrices: Float32Array,
  { meshIndex, pairs }: { meshIndex: Uint32Array; pairs: Uint32Array },
  intersect = BVH_TESTS.intersectsGeometry,
): Uint32Array {
  const trees: MeshBVH[] = [];
  function treeOf(part: number): MeshBVH {
    trees[meshIndex[part]] ??= build(meshes[meshIndex[part]]);
    return trees[meshIndex[part]];
  }
  const [toFirst, second] = [new Matrix4(), new Matrix4()];
  const found: number[] = [];
  for (let at = 0; at < pairs.length; at += 2) {
    const [i, j] = [pairs[at], pairs[at + 1]];
    toFirst.fromArray(matrices, 16 * i).invert();
    if (intersect(treeOf(i), treeOf(j), toFirst.multiply(second.fromArray(matrices, 16 * j)))) found.push(i, j);
  }
  return Uint32Array.from(found);
}

function build({ positions, indices }: TriangleMesh): MeshBVH {
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(positions, 3));
  // The tree reorders the index.
  const tree = new MeshBVH(geometry.setIndex(indices ? new BufferAttribute(indices.slice(), 1) : null));
  geometry.boundsTree = tree;
  return tree;
}
