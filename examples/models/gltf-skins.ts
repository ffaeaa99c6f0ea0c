// A plugin for GLTFLoader, which by itself follows only the first four joints of a vertex.
import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { type BufferGeometry, Group, type Mesh, type Skeleton, Vector3 } from 'three/webgpu';
import { float64Geometry } from './geometry.js';
import type { GltfJson } from './gltf-json.js';

/** Gives plain meshes in their pose. It must come after the plugin that sets morph weights. */
export function skinsPlugin(parser: GLTFParser): GLTFLoaderPlugin {
  const { nodes }: GltfJson = parser.json;
  const skins = nodes.map(({ skin }) => skin);
  for (const node of nodes) delete node.skin;
  const skinned: { mesh: Mesh; skin: number }[] = [];

  async function load(index: number, skin: number): Promise<Group> {
    const shape = await parser.createNodeMesh(index);
    shape.name = nodes[index].name ?? shape.name;
    shape.traverse((mesh) => 'isMesh' in mesh && skinned.push({ mesh: mesh as Mesh, skin }));
    // The node's children go beside the meshes, and so keep its transform.
    return new Group().add(shape);
  }

  return {
    name: 'skins with any number of joints',
    createNodeMesh(index) {
      const skin = skins[index];
      return skin === undefined || nodes[index].mesh === undefined ? null : load(index, skin);
    },
    async afterRoot() {
      for (const { mesh, skin } of skinned) pose(mesh, await parser.getDependency('skin', skin));
    },
  };
}

/** The loader renames the first set, and puts the names of the others in lower case. */
function influencesOf({ attributes }: BufferGeometry) {
  const further = Object.keys(attributes).filter((name) => /^joints_\d+$/.test(name));
  return [['skinIndex', 'skinWeight'], ...further.map((name) => [name, name.replace('joints', 'weights')])]
    .map(([joints, weights]) => ({ joints: attributes[joints], weights: attributes[weights] }))
    .filter(({ joints, weights }) => joints && weights);
}

function pose(mesh: Mesh, { bones, boneInverses }: Skeleton): void {
  const { geometry } = mesh;
  const influences = influencesOf(geometry);
  if (influences.length === 0 || !geometry.attributes.position) return;
  for (const bone of bones) bone.updateWorldMatrix(true, false);
  const matrices = bones.map((bone, k) => bone.matrixWorld.clone().multiply(boneInverses[k]));
  const [rest, moved] = [new Vector3(), new Vector3()];
  const place = (joint: number) => {
    if (!matrices[joint]) throw new Error(`a vertex follows joint ${joint}, but its skin has ${matrices.length}`);
    return moved.copy(rest).applyMatrix4(matrices[joint]);
  };

  const points = Array.from({ length: geometry.attributes.position.count }, (_, vertex) => {
    mesh.getVertexPosition(vertex, rest);
    const point = new Vector3();
    let total = 0;
    for (const { joints, weights } of influences) {
      for (let k = 0; k < weights.itemSize; k++) {
        const weight = weights.getComponent(vertex, k);
        if (weight !== 0) point.addScaledVector(place(joints.getComponent(vertex, k)), weight);
        total += weight;
      }
    }
    // As in three.js, a vertex with no weight follows its first joint.
    return total === 0 ? point.copy(place(influences[0].joints.getX(vertex))) : point.divideScalar(total);
  });
  mesh.geometry = float64Geometry(points).setIndex(geometry.index);
  // The joints alone place a skinned mesh.
  mesh.matrixWorldAutoUpdate = false;
  mesh.matrixWorld.identity();
}
