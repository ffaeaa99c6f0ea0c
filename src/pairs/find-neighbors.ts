import { againstTagsOf, checkPairs, type PairOptions } from '../checks/arguments.js';
import { CapacityError } from '../checks/errors.js';
import type { Neighbors } from '../checks/queries.js';
import { invalidVolume } from '../checks/values.js';
import { checkDevice } from '../gpu/device.js';
import { readValid } from '../gpu/one-call.js';
import type { TuningOptions } from '../gpu/tuning.js';
import type { Volumes } from '../kinds/kinds.js';
import { oneCallOnTree, uploadTags } from '../tree/one-call.js';
import { createNeighborFinderFor } from './neighbor-finder.js';
import { mostNeighborsOn } from './neighbor-lists.js';
import type { PairFinderOptions } from './types.js';

/** The pairs of `findPairs` as a list for each volume, in a repeatable order. In one set, a pair stands in both lists. */
export async function findNeighbors(
  device: GPUDevice,
  volumes: Volumes,
  options: PairOptions & TuningOptions & Pick<PairFinderOptions, 'maxWastedTests'> = {},
): Promise<Neighbors> {
  checkDevice(device);
  const { count, margin } = checkPairs(volumes, options);
  const { against, tuning, maxWastedTests } = options;
  const label = 'findNeighbors';
  const treeArrays = against
    ? { ...againstTagsOf(options), name: 'against', volumes: against, tuning }
    : { ...options, name: 'volumes', volumes };
  const settings = { kind: treeArrays.volumes.kind, queryKind: volumes.kind, maxObjects: count, maxWastedTests };

  const { offsets, ids } = await oneCallOnTree(
    device,
    label,
    treeArrays,
    (upload) => ({
      margin,
      ...(against && {
        count,
        volumes: upload('volumes', volumes.data),
        ...uploadTags(upload, options),
      }),
    }),
    async (inputs, run) => {
      const search = (maxNeighbors: number) =>
        run(
          createNeighborFinderFor(device, { ...settings, maxNeighbors, maxEncodes: 1, tuning, label }, inputs),
          (pass, encoder) => pass.encode(encoder, inputs),
          (pass) => readValid(pass, (index) => invalidVolume('volumes', index)),
        );
      const most = mostNeighborsOn(device);
      try {
        return await search(Math.min(16 * count + 2 ** 16, most));
      } catch (error) {
        if (!(error instanceof CapacityError) || error.needed <= error.capacity) throw error;
        if (error.needed <= most) return search(error.needed);
        throw new CapacityError(
          `${label}: the lists hold at least ${error.needed} ids, but this device can bind at most ${most}. Lower the ` +
            'margin, or request a device with a higher maxStorageBufferBindingSize and maxBufferSize.',
          error.needed,
          most,
        );
      }
    },
  );
  return { offsets, ids };
}
