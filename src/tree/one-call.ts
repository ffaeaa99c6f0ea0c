import type { Traits } from '../arguments/pairs.js';
import { invalidVolume } from '../arguments/values.js';
import { oneCall, type Run, type Upload } from '../gpu/one-call.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { floatsPerVolume, type Volumes } from '../kinds/kinds.js';
import { createVolumeTree } from './tree.js';
import type { Tree } from './types.js';

export interface TreeArrays extends Traits, TuningOptions {
  /** What the caller calls the volumes. */
  name: string;
  volumes: Volumes;
}

export type WorkOnTree<I, T> = (inputs: I & { tree: Tree }, run: Run) => Promise<T>;

export function uploadTraits(upload: Upload, { filters, groups, worlds, elements }: Traits) {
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
  { name, volumes, tuning, ...traits }: TreeArrays,
  prepare: (upload: Upload) => I,
  work: WorkOnTree<I, T>,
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
        ...uploadTraits(upload, traits),
      },
      inputs: prepare(upload),
    }),
    async ({ set, inputs }, run) => {
      const tree = await createVolumeTree(device, { kind, maxObjects: count, maxEncodes: 1, tuning, label });
      await run(tree, set, (index) => invalidVolume(name, index));
      return work({ ...inputs, tree }, run);
    },
  );
}
