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
