// A plugin for GLTFLoader, which by itself loses a matrix that shears or flattens, the instances of lines and points,
// the morph weights of all but plain meshes, and a CESIUM_RTC.
import type { GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { type BufferAttribute, Group, type Mesh, type Object3D } from 'three/webgpu';
import { centerOf, type GltfJson, hasLinesOrPoints, type NodeJson } from './gltf-json.js';

/** The objects that stand for a node or for one of its instances. */
export type Owners = Map<Object3D, NodeJson>;

export function ownerOf(object: Object3D, owners: Owners): Object3D {
  return owners.has(object) || !object.parent ? object : ownerOf(object.parent, owners);
}

/** Fills `owners` as it loads. */
export function nodesPlugin(parser: GLTFParser, owners: Owners): GLTFLoaderPlugin {
  const json: GltfJson = parser.json;
  const copied = takeInstancing(json);

  async function loadNode(index: number): Promise<Object3D> {
    const object = await parser.loadNode(index);
    const { matrix } = json.nodes[index];
    if (matrix) {
      object.matrix.fromArray(matrix);
      object.matrixAutoUpdate = false;
    }
    owners.set(object, json.nodes[index]);
    return object;
  }

  /** A copy for each instance. They share the geometry. */
  async function copiesOf(index: number, attributes: Record<string, number>): Promise<Group> {
    const node = json.nodes[index];
    const shape = await parser.createNodeMesh(index);
    const values: Record<string, BufferAttribute | undefined> = {};
    for (const [name, accessor] of Object.entries(attributes))
      values[name] = await parser.getDependency('accessor', accessor);
    const copies = new Group();
    for (let instance = 0; instance < (Object.values(values)[0]?.count ?? 1); instance++) {
      const copy = Object.assign(shape.clone(), { name: `${node.name ?? shape.name}[${instance}]` });
      if (values.TRANSLATION) copy.position.fromBufferAttribute(values.TRANSLATION, instance);
      if (values.ROTATION) copy.quaternion.fromBufferAttribute(values.ROTATION, instance);
      if (values.SCALE) copy.scale.fromBufferAttribute(values.SCALE, instance);
      owners.set(copy, node);
      copies.add(copy);
    }
    return copies;
  }

  function setWeights(object: Object3D): void {
    const targets = (object as Partial<Mesh>).geometry?.morphAttributes.position;
    const node = targets && owners.get(ownerOf(object, owners));
    if (!targets || node?.mesh === undefined) return;
    const weights = node.weights ?? json.meshes[node.mesh].weights ?? [];
    Object.assign(object, { morphTargetInfluences: targets.map((_, target) => weights[target] ?? 0) });
  }

  return {
    name: 'nodes as saved',
    loadNode,
    createNodeMesh(index) {
      const attributes = copied.get(index);
      return attributes ? copiesOf(index, attributes) : null;
    },
    async afterRoot({ scene }) {
      scene.position.fromArray(centerOf(json));
      scene.traverse(setWeights);
    },
  };
}

/**
 * Takes away from the loader the instancing that an InstancedMesh cannot draw: of lines, points and morphed meshes.
 * Returns the instance attributes of those nodes.
 */
function takeInstancing(json: GltfJson): Map<number, Record<string, number>> {
  const taken = new Map<number, Record<string, number>>();
  for (const [index, node] of json.nodes.entries()) {
    const attributes = node.extensions?.EXT_mesh_gpu_instancing?.attributes;
    if (!attributes || node.mesh === undefined) continue;
    const isMorphed = json.meshes[node.mesh].primitives.some(({ targets }) => targets?.length);
    if (!isMorphed && !hasLinesOrPoints(json, node)) continue;
    taken.set(index, attributes);
    delete node.extensions?.EXT_mesh_gpu_instancing;
  }
  return taken;
}
