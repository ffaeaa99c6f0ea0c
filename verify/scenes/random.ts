import { quatd } from 'wgpu-matrix';

export type Random = ReturnType<typeof createRandom>;

/** A small seeded generator: a Weyl sequence through an integer hash. */
export function createRandom(seed: number) {
  let state = Math.imul(seed + 1, 0x2c1b3c6d);
  const next = () => {
    state = (state + 0x9e3779b9) | 0;
    let x = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  };
  const between = (min: number, max: number) => min + (max - min) * next();
  const gaussian = () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
  return {
    between,
    gaussian,
    chance: (probability: number) => next() < probability,
    below: (limit: number) => Math.floor(next() * limit),
    pick: <T>(choices: readonly T[]) => choices[Math.floor(next() * choices.length)],
    vector: (min: number, max: number) => [between(min, max), between(min, max), between(min, max)],
    /** A quaternion, uniform over all rotations. */
    rotation: () => quatd.normalize([gaussian(), gaussian(), gaussian(), gaussian()]),
  };
}
