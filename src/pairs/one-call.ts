import { againstTagsOf, checkPairs, type PairOptions } from '../checks/arguments.js';
import { CapacityError } from '../checks/errors.js';
import { invalidVolume } from '../checks/values.js';
import { SECOND_SET } from '../constants.js';
import { checkDevice } from '../gpu/device.js';
import { oneCall, readValid } from '../gpu/one-call.js';
import type { TuningOptions } from '../gpu/tuning.js';
import type { Volumes } from '../kinds/kinds.js';
import { uploadTags } from '../tree/one-call.js';
import { createFinderFor } from './finder.js';
import { PAIR_BYTES, pairLimit } from './pair-list.js';
import type { PairFinderOptions } from './types.js';

/**
 * Every overlapping pair, as flat i0 j0 i1 j1 ..., ascending by (i, j). Within one set i < j. The search runs
 * on the GPU; only this final ordering is done on the CPU.
 */
export async function findPairs(
  device: GPUDevice,
  volumes: Volumes,
  options: PairOptions & TuningOptions & Pick<PairFinderOptions, 'maxWastedTests'> = {},
): Promise<Uint32Array> {
  checkDevice(device);
  const { count, againstCount, margin } = checkPairs(volumes, options);
  const { against, tuning, maxWastedTests } = options;
  const sizes = { kind: volumes.kind, againstKind: against?.kind, maxObjects: count, maxAgainst: againstCount };
  const refuse = (index: number) =>
    index < SECOND_SET ? invalidVolume('volumes', index) : invalidVolume('against', index - SECOND_SET);

  const { pairs } = await oneCall(
    device,
    'findPairs',
    (upload) => {
      const second = uploadTags(upload, againstTagsOf(options));
      return {
        ...{ count, againstCount, margin },
        volumes: upload('volumes', volumes.data),
        ...uploadTags(upload, options),
        against: against && upload('against', against.data),
        againstFilters: second.filters,
        againstGroups: second.groups,
        againstWorlds: second.worlds,
        againstElements: second.elements,
      };
    },
    async (inputs, run) => {
      const search = (maxPairs: number) =>
        run(
          createFinderFor(
            device,
            { ...sizes, maxPairs, maxWastedTests, maxEncodes: 1, tuning, label: 'findPairs' },
            inputs,
          ),
          (pass, encoder) => pass.encode(encoder, inputs),
          (pass) => readValid(pass, refuse),
        );
      const most = Math.min(pairLimit(device), Math.floor(device.limits.maxStorageBufferBindingSize / PAIR_BYTES));
      try {
        return await search(Math.min(4 * (count + againstCount) + 1024, most));
      } catch (error) {
        if (!(error instanceof CapacityError)) throw error;
        if (error.needed <= most) return search(error.needed);
        throw new CapacityError(
          `findPairs: at least ${error.needed} pairs overlap, but maxPairs can be at most ${most} on this device. Rule pairs out ` +
            'with filters or groups, or request a device with a higher maxStorageBufferBindingSize and maxBufferSize.',
          error.needed,
          most,
        );
      }
    },
  );
  const byJ = sortPairsBy(1, pairs, new Uint32Array(pairs.length), against ? againstCount : count);
  return sortPairsBy(0, byJ, pairs, count);
}

/** A stable counting sort on one side of each pair. */
function sortPairsBy(side: 0 | 1, pairs: Uint32Array, sorted: Uint32Array, idCount: number): Uint32Array {
  const places = new Uint32Array(idCount + 1);
  for (let at = side; at < pairs.length; at += 2) places[pairs[at] + 1] += 2;
  for (let id = 0; id < idCount; id++) places[id + 1] += places[id];
  for (let at = 0; at < pairs.length; at += 2) {
    const place = places[pairs[at + side]];
    places[pairs[at + side]] = place + 2;
    sorted[place] = pairs[at];
    sorted[place + 1] = pairs[at + 1];
  }
  return sorted;
}
