// Reads a model for the command line, the demo and the benchmarks. docs/models.md says what is read and refused.
import { collectParts } from 'webgpu-broadphase/three';
import type { ReadBeside } from './gltf.js';
import type { Model } from './model.js';
import { unpack } from './unpack.js';

export const MODEL_ENDING = /\.(glb|gltf|obj|stl)(\.gz)?$/i;
export const FORMATS = '.glb, .gltf, .obj or .stl';

/** An error's message gives the cause, and reads on from the file's name and a colon. */
export async function parseModel(name: string, file: ArrayBuffer, readBeside: ReadBeside): Promise<Model> {
  const bytes = await unpack(file);
  const format = MODEL_ENDING.exec(name)?.[1].toLowerCase();
  if (!format) throw new Error(`it is not a ${FORMATS} file`);
  if (bytes.byteLength === 0) throw new Error('the file is empty');
  let model: Model;
  if (format === 'obj') model = (await import('./obj.js')).parseObj(bytes);
  else if (format === 'stl') model = (await import('./stl.js')).parseStl(bytes, name);
  else model = await (await import('./gltf.js')).parseGltf(bytes, readBeside);

  const { meshes, matrices } = collectParts(model.root);
  if (meshes.every((mesh) => mesh.length === 0)) throw new Error('it has no vertices');
  if (!matrices.every(Number.isFinite)) throw new Error('a transform is not made of finite numbers');
  if (!meshes.every((mesh) => mesh.every(Number.isFinite)))
    throw new Error('a vertex is not a finite number, or an index names one that does not exist');
  return model;
}

/** Fetches a model and the files beside it. */
export async function fetchModel(address: string, name: string): Promise<Model> {
  const base = new URL(address, location.href);
  return parseModel(name, await download(base, 'the file'), (uri) => {
    const target = new URL(uri, base);
    if (!target.href.startsWith(new URL('.', base).href)) throw new Error(`${uri} is outside the model's folder`);
    return download(target, `its buffer ${uri}`);
  });
}

async function download(address: URL, what: string): Promise<ArrayBuffer> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${what} is missing or cannot be read`);
  return response.arrayBuffer();
}
