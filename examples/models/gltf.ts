import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { MeshBasicMaterial } from 'three/webgpu';
import { checkVersion, type GltfJson, prepareForLoader } from './gltf-json.js';
import { nodesPlugin, type Owners, ownerOf } from './gltf-nodes.js';
import { skinsPlugin } from './gltf-skins.js';
import type { Model } from './model.js';
import { decode, textOf } from './text.js';
import { unpack } from './unpack.js';

/** Gives the bytes of a file that a glTF file refers to, or throws with the reason. */
export type ReadBeside = (uri: string) => Promise<ArrayBuffer>;

const GLB_HEADER_BYTES = 12;

export async function parseGltf(bytes: ArrayBuffer, readBeside: ReadBeside): Promise<Model> {
  const contents = decode(bytes.slice(0, 4)) === 'glTF' ? checkedGlb(bytes) : checkedText(textOf(bytes));
  const owners: Owners = new Map();
  const draco = new DRACOLoader();
  const loader = new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  // Only shapes matter, so a texture that is missing or needs a decoder must not stop the load.
  loader.register(() => ({ name: 'shapes only', loadMaterial: async () => new MeshBasicMaterial() }));
  loader.register((parser) => {
    prepareForLoader(parser.json);
    takeOverBuffers(parser, readBeside);
    return nodesPlugin(parser, owners);
  });
  loader.register(skinsPlugin);
  try {
    const { scene } = await loader.parseAsync(contents, '');
    return { root: scene, partOf: (mesh) => ownerOf(mesh, owners) };
  } catch (error) {
    // A plain Error names its cause. The others come from data that the loader or a decoder tripped over.
    if (error instanceof Error && error.name === 'Error') throw error;
    const detail = error instanceof Error ? error.message : 'a compressed mesh cannot be decoded';
    throw new Error(`it is not valid glTF (${detail})`, { cause: error });
  } finally {
    draco.dispose();
  }
}

function checkedGlb(bytes: ArrayBuffer): ArrayBuffer {
  if (bytes.byteLength < GLB_HEADER_BYTES) throw new Error('the file is cut off in its header');
  const header = new DataView(bytes);
  checkVersion(header.getUint32(4, true).toFixed(1));
  // The loader would not notice a cut in a part that it has no use for, such as a texture.
  const size = header.getUint32(8, true);
  if (size > bytes.byteLength) throw new Error(`the file is cut off: it has ${bytes.byteLength} of ${size} bytes`);
  return bytes;
}

function checkedText(text: string): string {
  let json: GltfJson | null;
  try {
    json = JSON.parse(text);
  } catch (error) {
    const isOpen = text.split('{').length > text.split('}').length && !text.trimEnd().endsWith('}');
    if (isOpen) throw new Error('the file is cut off: its JSON does not end');
    // The parser's message quotes the text, which is no help if that is some other format's bytes.
    if (text.includes('\ufffd')) throw new Error('it is neither binary glTF nor text');
    throw new Error(`it is neither binary glTF nor valid JSON (${(error as Error).message})`);
  }
  checkVersion(json?.asset?.version);
  return text;
}

/** The loader would not say why a buffer is missing, nor notice that it is short. */
function takeOverBuffers(parser: GLTFParser, readBeside: ReadBeside): void {
  const json: GltfJson = parser.json;
  const [loadEmbedded, loadView] = [parser.loadBuffer.bind(parser), parser.loadBufferView.bind(parser)];

  parser.loadBuffer = async (index) => {
    const { uri, byteLength } = json.buffers[index];
    let bytes: ArrayBuffer | null = null;
    if (uri?.startsWith('data:')) bytes = await (await fetch(uri)).arrayBuffer();
    else if (uri) bytes = await readBeside(uri);
    else if (index === 0 && parser.extensions.KHR_binary_glTF) bytes = await loadEmbedded(index);
    const name = uri && !uri.startsWith('data:') ? uri : index;
    if (!bytes) throw new Error(`its buffer ${name} has no data`);
    // Some exporters count the padding to four bytes without writing it.
    const isWhole = (data: ArrayBuffer) => data.byteLength + 3 >= byteLength;
    // Numbers can begin like any signature, so only a file that is too short is taken for a packed one.
    if (isWhole(bytes)) return bytes;
    const unpacked = await unpack(bytes).catch(({ message }) => {
      throw new Error(`its buffer ${name}: ${message}`);
    });
    if (isWhole(unpacked)) return unpacked;
    throw new Error(`its buffer ${name} is cut off: it has ${unpacked.byteLength} of ${byteLength} bytes`);
  };

  // glTF lets a view end with its last element, but the loader reads a whole stride there.
  parser.loadBufferView = async (index) => {
    const view = await loadView(index);
    const { byteLength, byteStride = 1 } = json.bufferViews[index];
    if (view.byteLength < byteLength) throw new Error(`its buffer view ${index} reaches past the end of the data`);
    if (byteLength % byteStride === 0) return view;
    const padded = new Uint8Array(Math.ceil(byteLength / byteStride) * byteStride);
    padded.set(new Uint8Array(view));
    return padded.buffer;
  };
}
