import { CapacityError } from '../checks/errors.js';
import { StatusFlag } from '../constants.js';
import { checkFlags, type Status } from '../gpu/status.js';
import type { PairList } from './pair-list.js';

/** Throws if a finder's status says that its lists are not the whole answer. */
export function checkSearch(label: string, status: Status, list: PairList, staticList: PairList | undefined): void {
  const { flags } = status;
  checkFlags(label, status);
  if (flags & StatusFlag.STATIC_MISSING) {
    throw new Error(`${label}: the last setStatic() had not run; submit its encoder before that of encode().`);
  }
  if (flags & StatusFlag.OVER_BUDGET && !(flags & StatusFlag.STOPPED_EARLY)) {
    throw new RangeError(
      `${label}: the search was stopped, because more than maxWastedTests candidates had bounds that overlap and were no ` +
        'pair. Cut long slanted objects into pieces, rule pairs out with groups, or raise maxWastedTests.',
    );
  }
  if (flags & StatusFlag.OVERFLOW) throw overflowError(label, list, flags, status.needed);
  if (staticList && flags & StatusFlag.STATIC_OVERFLOW)
    throw overflowError(label, staticList, flags, status.staticNeeded);
}

function overflowError(label: string, { setting, maxPairs }: PairList, flags: number, needed: number): CapacityError {
  const message =
    flags & StatusFlag.STOPPED_EARLY
      ? `at least ${needed} pairs overlap, more than ${setting} (${maxPairs}) or any buffer of this device can hold. ` +
        'Spread the objects out, or rule pairs out with filters or groups.'
      : `${needed} pairs overlap, but ${setting} is ${maxPairs}. Create the finder with a ${setting} of ${needed} or more.`;
  return new CapacityError(`${label}: ${message}`, needed, maxPairs);
}
