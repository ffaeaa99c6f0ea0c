import type { Model } from '../arguments/meshes.js';
import type { Traits } from '../arguments/pairs.js';
import { invalidTransform } from '../arguments/transform.js';
import { oneCall, type Upload } from '../gpu/one-call.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { createMeshSetFor } from '../meshes/mesh-set.js';
import { uploadTraits, type WorkOnTree } from './one-call.js';
import { createPartTree } from './part-tree.js';

/** The frame of a one-call function that builds a model's meshes and a tree of its parts, and then lets `work` search that. */
export async function oneCallOnModel<I, T>(
  device: GPUDevice,
  label: string,
  { meshes, matrices, meshIndex, sides }: Model,
  { tuning, ...traits }: Traits & TuningOptions,
  prepare: (upload: Upload) => I,
  work: WorkOnTree<I, T>,
): Promise<T> {
  const count = matrices.length / 16;
  const building = createMeshSetFor(device, meshes, { tuning, label });
  const built = building.catch(() => undefined);
  try {
    return await oneCall(
      device,
      label,
      (upload) => ({
        parts: {
          count,
          matrices: upload('matrices', matrices),
          meshIndex: meshIndex && upload('meshIndex', meshIndex),
          sides: sides && upload('sides', sides),
          ...uploadTraits(upload, traits),
        },
        inputs: prepare(upload),
      }),
      async ({ parts, inputs }, run) => {
        const set = await building;
        const tree = await createPartTree(device, { kind: 'mesh', maxObjects: count, maxEncodes: 1, tuning, label });
        await run(tree, { ...parts, meshes: set }, invalidTransform);
        return work({ ...inputs, tree }, run);
      },
    );
  } finally {
    (await built)?.destroy();
  }
}
