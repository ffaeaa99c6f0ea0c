// The model whose clashes are shown: a visitor's file, or the sample.
import type { Model } from '../models/model.js';
import { FORMATS, MODEL_ENDING, parseModel } from '../models/read.js';
import { createAssembly } from './assembly.js';

export interface NamedModel extends Model {
  name: string;
}

export interface ChosenFile {
  /** From the top of what was chosen, with slashes. */
  path: string;
  /** A folder has none. */
  read?(): Promise<ArrayBuffer>;
}

const nameIn = (path: string) => path.replace(/.*[/\\]/, '');
const depthOf = ({ path }: ChosenFile) => path.split('/').length;

export function sampleModel(): NamedModel {
  return { ...createAssembly(), name: 'a sample' };
}

/** The first model among the files, of those in the fewest folders. A .gltf may bring its .bin along. */
export async function readModel(files: ChosenFile[]): Promise<NamedModel> {
  const models = files.filter(({ path, read }) => read && MODEL_ENDING.test(path));
  const { path, read } = models.sort((a, b) => depthOf(a) - depthOf(b))[0] ?? files[0];
  const name = nameIn(path);
  try {
    if (!read) throw new Error(`the folder has no ${FORMATS} file`);
    return { ...(await parseModel(name, await read(), (uri) => readBeside(files, path, uri))), name };
  } catch (error) {
    throw new Error(`${name}: ${(error as Error).message}.`);
  }
}

/** Files that were chosen one by one have lost their folders, so they go by name. */
function readBeside(files: ChosenFile[], modelPath: string, uri: string): Promise<ArrayBuffer> {
  const address = (path: string) => `file:///${path.split('/').map(encodeURIComponent).join('/')}`;
  const paths = [uri, decodeURIComponent(uri.replace(/%(?![\da-f]{2})/gi, '%25'))].flatMap((plain) => [
    new URL(plain.split(/[/\\]/).map(encodeURIComponent).join('/'), address(modelPath)).href,
    address(nameIn(plain)),
  ]);
  const beside = paths.map((href) => files.find(({ path }) => address(path) === href)).find(Boolean);
  if (!beside?.read) throw new Error(`its buffer ${uri} is missing; open both files together, or drop their folder`);
  return beside.read();
}
