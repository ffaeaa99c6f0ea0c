import { againstTraitsOf, checkPairs, type PairOptions, type Traits, tagsAllow } from '../arguments/pairs.js';
import { EVERY_WORLD } from '../constants.js';
import type { Volumes } from '../kinds/kinds.js';
import { ROUNDING } from '../math/rounding.js';
import { boundsOf, overlaps, solidVolumes } from './volume.js';

/** Every overlapping pair, by trying them all: flat i0 j0 i1 j1 ..., ascending by (i, j). */
export function findPairs(volumes: Volumes, options: PairOptions = {}): Uint32Array {
  const { margin } = checkPairs('findPairs()', volumes, options);
  const first = prepare('volumes', volumes, margin);
  const second = options.against ? prepare('against', options.against, margin) : first;
  const secondTraits = options.against ? againstTraitsOf(options) : options;
  const pairs: number[] = [];
  for (const [i, a] of first.volumes.entries()) {
    if (!a) continue;
    for (let j = options.against ? 0 : i + 1; j < second.volumes.length; j++) {
      if (!boundsMeet(first.bounds, 6 * i, second.bounds, 6 * j)) continue;
      const b = second.volumes[j];
      if (b && traitsAllow(options, i, secondTraits, j) && overlaps(first.kind, a, second.kind, b, margin))
        pairs.push(i, j);
    }
  }
  return Uint32Array.from(pairs);
}

function prepare(name: string, set: Volumes, margin: number) {
  const volumes = solidVolumes(name, set);
  // Generous AABBs, which only save time.
  const bounds = new Float64Array(6 * volumes.length).fill(Number.NaN);
  for (const [index, volume] of volumes.entries()) {
    if (!volume) continue;
    const grown = boundsOf(set.kind, volume).map(
      (bound, k) => bound + (k < 3 ? -1 : 1) * (margin + ROUNDING * Math.abs(bound)),
    );
    bounds.set(grown, 6 * index);
  }
  return { kind: set.kind, volumes, bounds };
}

export function shareAWorld(a = EVERY_WORLD, b = EVERY_WORLD): boolean {
  return a === b || a === EVERY_WORLD || b === EVERY_WORLD;
}

/** Whether object i of one set may pair with object j of another, or of the same. */
export function traitsAllow(first: Traits, i: number, second: Traits, j: number): boolean {
  const cornersOf = ({ elements }: Traits, at: number) =>
    elements?.indices.subarray(elements.corners * at, elements.corners * (at + 1));
  const sharesAVertex = cornersOf(first, i)?.some((vertex) => cornersOf(second, j)?.includes(vertex));
  return tagsAllow(first, i, second, j) && !sharesAVertex && shareAWorld(first.worlds?.[i], second.worlds?.[j]);
}

export function boundsMeet(a: Float64Array, i: number, b: Float64Array, j: number): boolean {
  return (
    a[i] <= b[j + 3] &&
    b[j] <= a[i + 3] &&
    a[i + 1] <= b[j + 4] &&
    b[j + 1] <= a[i + 4] &&
    a[i + 2] <= b[j + 5] &&
    b[j + 2] <= a[i + 5]
  );
}
