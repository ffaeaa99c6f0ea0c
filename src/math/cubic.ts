/** The real roots of a x³ + b x² + c x + d, ascending, with repeated ones repeated. `a` may be 0; a constant has none. */
export function solveCubic(a: number, b: number, c: number, d: number): number[] {
  return realRoots([a, b, c, d]);
}

/** A polynomial is monotonic between the roots of its derivative, so each such stretch has at most one root. */
function realRoots(coefficients: number[]): number[] {
  const [leading, ...rest] = coefficients;
  if (rest.length === 0) return [];
  if (leading === 0) return realRoots(rest);
  if (rest[rest.length - 1] === 0) return [...realRoots(coefficients.slice(0, -1)), 0].sort((x, y) => x - y);
  if (rest.length === 1) return [-rest[0] / leading];

  // With x = scale * y, the polynomial is monic and its roots lie within 2 of zero (Fujiwara's bound).
  const sizes = rest.map((value, k) => (Math.log2(Math.abs(value)) - Math.log2(Math.abs(leading))) / (k + 1));
  const scale = 2 ** Math.ceil(Math.max(...sizes));
  if (scale === Infinity) return realRoots(rest);
  const monic = coefficients.map((value, k) => rest.slice(0, k).reduce((scaled) => scaled / scale, value) / leading);
  const valueAt = (y: number) => monic.reduce((sum, value) => sum * y + value);
  const signAt = (y: number) => {
    const noise = 2 * Number.EPSILON * monic.reduce((sum, value) => sum * Math.abs(y) + Math.abs(value), 0);
    return Math.abs(valueAt(y)) <= noise ? 0 : Math.sign(valueAt(y));
  };

  const stops = [-4, ...realRoots(monic.slice(0, -1).map((value, k) => value * (rest.length - k))), 4];
  const roots: number[] = [];
  for (let k = 1; k < stops.length; k++) {
    let [lo, hi] = [stops[k - 1], stops[k]];
    const [below, above] = [signAt(lo), signAt(hi)];
    if (below * above > 0) continue;
    // A turning point on the axis counts once for the stretch on either side of it.
    if (below === 0) hi = lo;
    if (above === 0) lo = hi;
    for (let middle = (lo + hi) / 2; middle > lo && middle < hi; middle = (lo + hi) / 2) {
      if (Math.sign(valueAt(middle)) !== above) lo = middle;
      if (Math.sign(valueAt(middle)) !== below) hi = middle;
    }
    // Rounding blurs a root over a few last places; a short number that solves it exactly is the better pick.
    roots.push((valueAt(Math.fround(lo)) === 0 ? Math.fround(lo) : lo) * scale);
  }
  return roots;
}
