// Checks a glTF file's JSON before the loader acts on it, and leaves it one scene to load.

export interface NodeJson {
  name?: string;
  children?: number[];
  matrix?: number[];
  mesh?: number;
  skin?: number;
  weights?: number[];
  extensions?: { EXT_mesh_gpu_instancing?: { attributes?: Record<string, number> } };
  extras?: unknown;
}

/** The parts of the format that the reader looks at itself. */
export interface GltfJson {
  asset?: { version?: string | number };
  extensionsUsed?: string[];
  extensionsRequired?: string[];
  extensions?: { CESIUM_RTC?: { center?: unknown } };
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes: NodeJson[];
  meshes: { primitives: { mode?: number; targets?: unknown[] }[]; weights?: number[] }[];
  buffers: { uri?: string; byteLength: number }[];
  bufferViews: { byteLength: number; byteStride?: number }[];
  animations?: unknown[];
}

const TRIANGLES = 4;
const EXTENSIONS_READ = [
  'KHR_draco_mesh_compression',
  'KHR_mesh_quantization',
  'KHR_meshopt_compression',
  'EXT_meshopt_compression',
  'EXT_mesh_gpu_instancing',
  'CESIUM_RTC',
];
const NO_BEARING_ON_SHAPE = /^[A-Z\d]+_(materials?|texture|techniques|lights|animation|node_visibility|xmp)(_|$)/;

export function checkVersion(version: string | number | undefined): void {
  if (version === undefined) throw new Error('it has no asset.version, so it is not glTF 2.0');
  if (Math.floor(Number.parseFloat(`${version}`)) !== 2)
    throw new Error(`it is glTF ${version}, and only 2.0 is read; convert it or export it again`);
}

export function hasLinesOrPoints(json: GltfJson, { mesh }: NodeJson): boolean {
  return mesh !== undefined && json.meshes[mesh].primitives.some(({ mode = TRIANGLES }) => mode < TRIANGLES);
}

/** The point that the whole scene is relative to. */
export function centerOf({ extensions }: GltfJson): number[] {
  const center = extensions?.CESIUM_RTC ? extensions.CESIUM_RTC.center : [0, 0, 0];
  if (Array.isArray(center) && center.length === 3 && center.every(Number.isFinite)) return center;
  throw new Error('the center of its CESIUM_RTC is not three numbers');
}

function checkExtensions(json: GltfJson): void {
  const required = json.extensionsRequired ?? [];
  const unread = required.filter((name) => !EXTENSIONS_READ.includes(name) && !NO_BEARING_ON_SHAPE.test(name));
  if (unread.length > 0) throw new Error(`it requires ${unread.join(' and ')}; export it without`);
  // The loader sets up a decoder only for what this list names.
  json.extensionsUsed = [...new Set([...(json.extensionsUsed ?? []), ...required])];
}

/** Changes `json` so that it has one scene and no animations, or throws if its shapes cannot be read. */
export function prepareForLoader(json: GltfJson): void {
  checkExtensions(json);
  json.nodes ??= (json.meshes ?? []).map((_, mesh) => ({ mesh }));
  const roots = rootsOf(json);
  Object.assign(json, { scene: 0, scenes: [{ nodes: roots }], animations: [] });
  const seen = new Set<number>();
  const visit = (index: number) => {
    const node = json.nodes[index];
    if (!node) throw new Error(`it has no node ${index}`);
    if (seen.has(index)) throw new Error(`node ${index} is in the scene twice, which glTF forbids`);
    seen.add(index);
    if (node.skin !== undefined && (hasLinesOrPoints(json, node) || node.extensions?.EXT_mesh_gpu_instancing))
      throw new Error(`node ${index} skins lines, points or instances; apply the pose before exporting`);
    // The loader takes some extras for a pivot or a name.
    delete node.extras;
    node.children?.forEach(visit);
  };
  roots.forEach(visit);
}

/** Those of the default scene, or else of the first, or else all nodes that have no parent. */
function rootsOf({ scene = 0, scenes, nodes }: GltfJson): number[] {
  if (scenes?.length) {
    if (!scenes[scene]) throw new Error(`it has no scene ${scene}`);
    return scenes[scene].nodes ?? [];
  }
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  return [...nodes.keys()].filter((index) => !children.has(index));
}
