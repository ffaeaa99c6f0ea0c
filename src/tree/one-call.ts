import type { Tags } from '../checks/arguments.js';
import { invalidVolume } from '../checks/values.js';
import { type OneCallSteps, oneCall, readValid } from '../gpu/one-call.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { floatsPerVolume, type Volumes } from '../kinds/kinds.js';
import { createTree } from './tree.js';
import type { Tree } from './types.js';

export interface TreeArrays extends Tags, TuningOptions {
  /** What the caller calls the volumes. */
  name: string;
  volumes: Volumes;
}

export function uploadTags(upload: OneCallSteps['upload'], { filters, groups, worlds, elements }: Tags) {
  return {
    filters: filters && upload('filters', filters),
    groups: groups && upload('groups', groups),
    worlds: worlds && upload('worlds', worlds),
    elements: elements && { indices: upload('elements', elements.indices), corners: elements.corners },
  };
}

/** The frame of a one-call function that builds a tree, and then lets `work` search it. */
export function oneCallOnTree<I, T>(
  device: GPUDevice,
  label: string,
  { name, volumes, tuning, ...tags }: TreeArrays,
  prepare: (upload: OneCallSteps['upload']) => I,
  work: (inputs: I & { tree: Tree }, run: OneCallSteps['run']) => Promise<T>,
): Promise<T> {
  const { kind, data } = volumes;
  const count = data.length / floatsPerVolume(kind);
  return oneCall(
    device,
    label,
    (upload) => ({
      set: {
        count,
        volumes: upload(name, data),
        ...uploadTags(upload, tags),
      },
      inputs: prepare(upload),
    }),
    ({ set, inputs }, run) =>
      run(
        createTree(device, { kind, maxObjects: count, maxEncodes: 1, tuning, label }),
        (tree, encoder) => tree.encode(encoder, set),
        async (tree) => {
          await readValid(tree, (index) => invalidVolume(name, index));
          return work({ ...inputs, tree }, run);
        },
      ),
  );
}
