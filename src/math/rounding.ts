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

/** How far float64 rounding may move an answer, as a share of the lengths involved. */
export const ROUNDING = 1e-13;

/** The smallest float32 that is not below `value`. */
export function roundUpToFloat32(value: number): number {
  const nearest = Math.fround(value);
  if (!(nearest < value)) return nearest;
  const float = Float32Array.of(nearest);
  new Int32Array(float.buffer)[0] += nearest < 0 ? -1 : 1;
  return float[0];
}

/** The largest float32 that is not above `value`. */
export function roundDownToFloat32(value: number): number {
  return 0 - roundUpToFloat32(0 - value);
}
