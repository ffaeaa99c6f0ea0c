// Reads a model with three.js's loaders, for the command line, the demo and the benchmarks.
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { STLLoader } from 'three/addons/loaders/STLLoader.js';
import { LoadingManager, Mesh, MeshBasicMaterial, type Object3D } from 'three/webgpu';
import { collectParts } from 'webgpu-broadphase/three';

export interface Model {
  root: Object3D;
  /** Makes one part of a glTF node, though the loader gives each of its primitives a mesh. */
  partOf?: (mesh: Object3D) => Object3D;
}

export const MODEL_ENDING = /\.(glb|gltf|obj|stl)$/i;

/** `locate` turns the address of a buffer that a glTF file refers to into one that can be fetched. */
export async function parseModel(name: string, bytes: ArrayBuffer, locate: (uri: string) => string): Promise<Model> {
  const format = MODEL_ENDING.exec(name)?.[1].toLowerCase();
  if (!format) throw new Error('it is not a .glb, .gltf, .obj or .stl file');
  if (bytes.byteLength === 0) throw new Error('the file is empty');
  // The loader would not notice a cut in a part that it has no use for, such as a texture.
  const declared = format === 'glb' && bytes.byteLength >= 12 ? new DataView(bytes).getUint32(8, true) : 0;
  if (declared > bytes.byteLength)
    throw new Error(`the file is cut off or damaged: it has ${bytes.byteLength} of ${declared} bytes`);
  let model: Model;
  try {
    if (format === 'obj') model = { root: new OBJLoader().parse(new TextDecoder().decode(bytes)) };
    else if (format === 'stl') model = { root: Object.assign(new Mesh(new STLLoader().parse(bytes)), { name }) };
    else model = await parseGltf(bytes, locate);
  } catch (error) {
    throw new Error(
      `the file is cut off or damaged, or needs another that is missing (${(error as Error).message ?? 'it could not be decoded'})`,
      {
        cause: error,
      },
    );
  }
  const { meshes } = collectParts(model.root);
  if (meshes.every((mesh) => mesh.length === 0)) throw new Error('it has no vertices; it may be cut off');
  if (meshes.some((mesh) => !mesh.every(Number.isFinite)))
    throw new Error('a vertex is not a finite number; the file may be cut off or damaged');
  return model;
}

async function parseGltf(bytes: ArrayBuffer, locate: (uri: string) => string): Promise<Model> {
  const manager = new LoadingManager().setURLModifier((uri) => (/^(data|blob):/.test(uri) ? uri : locate(uri)));
  const draco = new DRACOLoader();
  const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  // Only shapes matter, so a texture that is missing or needs a decoder must not stop the load.
  loader.register(() => ({ name: 'shapes only', loadMaterial: async () => new MeshBasicMaterial() }));
  const { scene, parser } = await loader.parseAsync(bytes, '').finally(() => draco.dispose());
  if (!scene) throw new Error('it has no scene');
  // The loader puts a node's primitives first among its children.
  const nodes = new Map<Object3D, Object3D>();
  scene.traverse((object) => {
    const mesh = parser.associations.get(object)?.meshes;
    const primitives = mesh === undefined || 'geometry' in object ? 0 : parser.json.meshes[mesh].primitives.length;
    for (const child of object.children.slice(0, primitives)) nodes.set(child, object);
  });
  return { root: scene, partOf: (mesh) => nodes.get(mesh) ?? mesh };
}

/** Fetches a model and the files beside it. */
export async function fetchModel(address: string, name: string): Promise<Model> {
  const base = new URL(address, location.href);
  return parseModel(name, await (await fetch(base)).arrayBuffer(), (uri) => {
    const target = new URL(uri, base);
    if (target.href.startsWith(new URL('.', base).href)) return target.href;
    throw new Error(`${uri} is outside the model's folder`);
  });
}
