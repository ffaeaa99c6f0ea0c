// Builds small glTF files. Accessor 0 is a triangle that reaches from the origin to (2,3,4).

const ACCESSORS = [
  ['VEC3', [0, 0, 0, 2, 0, 0, 0, 3, 4]],
  ['VEC3', [10, 0, 0, 10, 0, 0, 10, 0, 0]],
  ['VEC3', [0, 0, 0, 100, 0, 0]],
  ['VEC4', [0, 0, 0, 1, 0, 0, 1, 0]],
  ['VEC3', [1, 1, 1, 2, 2, 2]],
];
/** A morph target that adds 10 to x. */
export const TARGETS = [{ POSITION: 1 }];
/** Two instances: one in place, and one doubled, turned half round z and moved to x = 100. */
export const INSTANCED = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 2, ROTATION: 3, SCALE: 4 } } };
export const [POINTS, LINE_STRIP, TRIANGLES] = [0, 3, 4];

export const DATA = Buffer.from(Float32Array.from(ACCESSORS.flatMap(([, values]) => values)).buffer);

export const primitive = (more = {}) => ({ attributes: { POSITION: 0 }, ...more });
export const embedded = (bytes) => ({
  byteLength: bytes.length,
  uri: `data:application/octet-stream;base64,${bytes.toString('base64')}`,
});

/** One node with the triangle, but for `changes`. */
export function gltf(changes = {}) {
  let end = 0;
  const bufferViews = ACCESSORS.map(([, values]) => {
    end += 4 * values.length;
    return { buffer: 0, byteOffset: end - 4 * values.length, byteLength: 4 * values.length };
  });
  const accessors = ACCESSORS.map(([type, values], bufferView) => {
    const count = values.length / Number(type[3]);
    return { bufferView, type, count, componentType: 5126, min: [0, 0, 0], max: [2, 3, 4] };
  });
  const json = {
    asset: { version: '2.0' },
    scene: 0,
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [primitive()] }],
    buffers: [embedded(DATA)],
  };
  return JSON.stringify({ ...json, accessors, bufferViews, ...changes }, null, 1);
}

export function glb(version = 2) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const text = gltf({ buffers: [{ byteLength: DATA.length }] });
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const chunks = [words(json.length), Buffer.from('JSON'), json, words(DATA.length), Buffer.from('BIN\0'), DATA];
  return Buffer.concat([Buffer.from('glTF'), words(version, 28 + json.length + DATA.length), ...chunks]);
}

/** The triangle in a node at x = 50, with a set of four joints for each list of weights. `placeOf` places each joint. */
export function skinnedGltf(sets, placeOf, changes = {}) {
  const json = JSON.parse(gltf());
  function add(Type, componentType, four) {
    const bytes = Buffer.from(Type.from([...four, ...four, ...four]).buffer);
    const buffer = json.buffers.push(embedded(bytes)) - 1;
    const bufferView = json.bufferViews.push({ buffer, byteLength: bytes.length }) - 1;
    return json.accessors.push({ bufferView, componentType, type: 'VEC4', count: 3 }) - 1;
  }
  const { attributes } = json.meshes[0].primitives[0];
  for (const [set, weights] of sets.entries()) {
    const joints = weights.map((_, k) => 4 * set + k);
    attributes[`JOINTS_${set}`] = add(Uint8Array, 5121, joints);
    attributes[`WEIGHTS_${set}`] = add(Float32Array, 5126, weights);
  }
  const joints = sets.flat().map((_, joint) => ({ translation: placeOf(joint) }));
  const nodes = [{ mesh: 0, skin: 0, translation: [50, 0, 0] }, ...joints];
  const skins = [{ joints: [...nodes.keys()].slice(1) }];
  return JSON.stringify({ ...json, nodes, skins, scenes: [{ nodes: [...nodes.keys()] }], ...changes });
}
