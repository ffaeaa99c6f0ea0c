import { checkOptions } from '../arguments/keys.js';
import type { PairEvents } from '../arguments/pairs.js';
import { checkArray } from '../arguments/values.js';

/** The pairs that are only in `after`, and those only in `before`: what a tracker gives. All are flat, and these ascend. */
export function pairEvents(before: Uint32Array, after: Uint32Array, noOptions?: never): PairEvents {
  checkOptions('pairEvents()', noOptions, {});
  const [was, is] = Object.entries({ before, after }).map(([name, pairs]) =>
    Array.from({ length: checkArray(name, pairs, 'Uint32Array', 2) }, (_, k) => [pairs[2 * k], pairs[2 * k + 1]]),
  );
  const onlyIn = (own: number[][], other: number[][]) => {
    const others = new Set(other.map(String));
    const only = own.filter((pair) => !others.has(String(pair)));
    return Uint32Array.from(only.sort((a, b) => a[0] - b[0] || a[1] - b[1]).flat());
  };
  return { began: onlyIn(is, was), ended: onlyIn(was, is) };
}
