import { againstTraitsOf, checkPairs, type PairOptions } from '../arguments/pairs.js';
import type { Neighbors } from '../arguments/queries.js';
import { invalidVolume } from '../arguments/values.js';
import { SECOND_SET } from '../constants.js';
import { checkDevice } from '../gpu/device.js';
import { oneCall } from '../gpu/one-call.js';
import type { Volumes } from '../kinds/kinds.js';
import { oneCallOnTree, uploadTraits } from '../tree/one-call.js';
import { createFinderFor } from './finder.js';
import { createNeighborFinderFor } from './neighbor-finder.js';
import { mostNeighborsOn } from './neighbor-lists.js';
import { PAIR_BYTES, pairLimit } from './pair-list.js';
import { searchWithRoom } from './with-room.js';

/**
 * Every overlapping pair, as flat i0 j0 i1 j1 ..., ascending by (i, j). Within one set i < j. The search runs
 * on the GPU; only this final ordering is done on the CPU.
 */
export async function findPairs(device: GPUDevice, volumes: Volumes, options: PairOptions = {}): Promise<Uint32Array> {
  checkDevice(device);
  const { count, againstCount, margin } = checkPairs('findPairs()', volumes, options);
  const { against, tuning, maxWastedTests } = options;
  const sizes = { kind: volumes.kind, againstKind: against?.kind, maxObjects: count, maxAgainst: againstCount };
  const settings = { ...sizes, maxWastedTests, maxEncodes: 1, tuning, label: 'findPairs' };
  const most = Math.min(pairLimit(device), Math.floor(device.limits.maxStorageBufferBindingSize / PAIR_BYTES));
  const refuse = (index: number) =>
    index < SECOND_SET ? invalidVolume('volumes', index) : invalidVolume('against', index - SECOND_SET);

  const { pairs } = await oneCall(
    device,
    'findPairs',
    (upload) => {
      const second = uploadTraits(upload, againstTraitsOf(options));
      return {
        count,
        againstCount: against && againstCount,
        margin,
        volumes: upload('volumes', volumes.data),
        ...uploadTraits(upload, options),
        against: against && upload('against', against.data),
        againstFilters: second.filters,
        againstGroups: second.groups,
        againstWorlds: second.worlds,
        againstElements: second.elements,
      };
    },
    (inputs, run) =>
      searchWithRoom({
        guess: 4 * (count + againstCount) + 1024,
        most,
        create: (maxPairs) => createFinderFor(device, { ...settings, maxPairs }, inputs),
        search: (finder) => run(finder, inputs, refuse),
        tooMany: (needed) =>
          `findPairs: at least ${needed} pairs overlap, but maxPairs can be at most ${most} on this device. Rule pairs out ` +
          'with filters or groups, or request a device with a higher maxStorageBufferBindingSize and maxBufferSize.',
      }),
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

/** The pairs of `findPairs` as a list for each volume, in a repeatable order. In one set, a pair stands in both lists. */
export async function findNeighbors(
  device: GPUDevice,
  volumes: Volumes,
  options: PairOptions = {},
): Promise<Neighbors> {
  checkDevice(device);
  const { count, margin } = checkPairs('findNeighbors()', volumes, options);
  const { against, tuning, maxWastedTests } = options;
  const label = 'findNeighbors';
  const treeArrays = against
    ? { ...againstTraitsOf(options), name: 'against', volumes: against, tuning }
    : { ...options, name: 'volumes', volumes };
  const settings = { kind: treeArrays.volumes.kind, queryKind: volumes.kind, maxObjects: count, maxWastedTests };

  const most = mostNeighborsOn(device);
  const { offsets, ids } = await oneCallOnTree(
    device,
    label,
    treeArrays,
    (upload) => ({
      margin,
      ...(against && {
        count,
        volumes: upload('volumes', volumes.data),
        ...uploadTraits(upload, options),
      }),
    }),
    (inputs, run) =>
      searchWithRoom({
        guess: 16 * count + 2 ** 16,
        most,
        create: (maxNeighbors) =>
          createNeighborFinderFor(device, { ...settings, maxNeighbors, maxEncodes: 1, tuning, label }, inputs),
        search: (finder) => run(finder, inputs, (index) => invalidVolume('volumes', index)),
        tooMany: (needed) =>
          `${label}: the lists hold at least ${needed} ids, but this device can bind at most ${most}. Lower the ` +
          'margin, or request a device with a higher maxStorageBufferBindingSize and maxBufferSize.',
      }),
  );
  return { offsets, ids };
}
