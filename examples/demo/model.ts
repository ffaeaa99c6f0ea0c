// The model whose clashes are shown: a visitor's file, or the sample.
import type { Sphere } from 'three/webgpu';
import { type Model, sphereAround } from '../models/model.js';
import { MODEL_ENDING, parseModel } from '../models/read.js';
import { createAssembly } from './assembly.js';

export interface NamedModel extends Model {
  name: string;
  sphere: Sphere;
}

const named = (name: string, model: Model): NamedModel => ({ ...model, name, sphere: sphereAround(model) });

export function sampleModel(): NamedModel {
  return named('a sample', createAssembly());
}

/** The first model among the files. A .gltf may bring its .bin along. */
export async function readModel(files: File[]): Promise<NamedModel> {
  const file = files.find(({ name }) => MODEL_ENDING.test(name)) ?? files[0];
  try {
    const model = await parseModel(file.name, await file.arrayBuffer(), (uri) => {
      const wanted = uri.replace(/.*[/\\]/, '');
      const beside =
        files.find(({ name }) => name === wanted) ?? files.find(({ name }) => name === decodeURIComponent(wanted));
      if (!beside) throw new Error(`its buffer ${uri} is missing; open both files together`);
      return beside.arrayBuffer();
    });
    return named(file.name, model);
  } catch (error) {
    throw new Error(`${file.name}: ${(error as Error).message}.`);
  }
}
