import { roundDownToFloat32, roundUpToFloat32 } from './float32.js';

/** Float32 bounds on the exact sum of some numbers. They are equal if float32 holds the sum. */
export function boundsOfSum(terms: readonly number[]): [number, number] {
  let [sum, lost] = [0, 0];
  for (const term of terms) {
    const next = sum + term;
    // What this addition rounded away, exactly (Dekker, 1971).
    if (Number.isFinite(next)) lost += Math.abs(Math.abs(sum) > Math.abs(term) ? sum - next + term : term - next + sum);
    sum = next;
  }
  const error = lost > 0 ? 2 * lost + Math.abs(sum) * Number.EPSILON : 0;
  return [roundDownToFloat32(sum - error), roundUpToFloat32(sum + error)];
}
