import { CapacityError } from '../arguments/errors.js';
import { StatusFlag } from '../constants.js';
import type { Status } from '../gpu/status.js';
import { checkTreeFlags } from '../tree/link.js';
import type { PairList } from './pair-list.js';

/** Throws if a finder's status says that its lists are not the whole answer. */
export function checkSearch(label: string, status: Status, list: PairList, staticList: PairList | undefined): void {
  const { flags } = status;
  checkTreeFlags(label, status, staticList && 'setStatic()');
  checkBudget(label, flags);
  if (flags & StatusFlag.OVERFLOW) throw overflowError(label, list, flags, status.needed);
  if (staticList && flags & StatusFlag.STATIC_OVERFLOW)
    throw overflowError(label, staticList, flags, status.staticNeeded);
}

/** The same for a neighbour finder. */
export function checkLists(label: string, status: Status, maxNeighbors: number): void {
  const { flags, needed } = status;
  checkTreeFlags(label, status);
  checkBudget(label, flags);
  if (!(flags & StatusFlag.OVERFLOW)) return;
  const advice =
    flags & StatusFlag.STOPPED_EARLY || needed <= maxNeighbors
      ? `at least ${needed} ids, more than this device's buffers can gather. Lower the margin, rule pairs out with ` +
        'filters or groups, or request a higher maxStorageBufferBindingSize and maxBufferSize.'
      : `${needed} ids, but maxNeighbors is ${maxNeighbors}. Create the finder with a maxNeighbors of ${needed} or more.`;
  throw new CapacityError(`${label}: the lists hold ${advice}`, needed, maxNeighbors);
}

function checkBudget(label: string, flags: number): void {
  if (!(flags & StatusFlag.OVER_BUDGET) || flags & StatusFlag.STOPPED_EARLY) return;
  throw new RangeError(
    `${label}: the search was stopped, because more than maxWastedTests candidates had bounds that overlap and were no ` +
      'pair. Cut long slanted objects into pieces, rule pairs out with groups, or raise maxWastedTests.',
  );
}

function overflowError(label: string, { setting, maxPairs }: PairList, flags: number, needed: number): CapacityError {
  const message =
    flags & StatusFlag.STOPPED_EARLY
      ? `at least ${needed} pairs overlap, more than ${setting} (${maxPairs}) or any buffer of this device can hold. ` +
        'Spread the objects out, or rule pairs out with filters or groups.'
      : `${needed} pairs overlap, but ${setting} is ${maxPairs}. Create the finder with a ${setting} of ${needed} or more.`;
  return new CapacityError(`${label}: ${message}`, needed, maxPairs);
}
