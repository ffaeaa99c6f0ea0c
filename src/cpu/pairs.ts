import { checkPairs, type PairOptions } from '../checks/arguments.js';
import type { Volumes } from '../kinds/kinds.js';
import { ROUNDING } from '../math/parallelepiped.js';
import { boundsOf, overlaps, solidVolumes } from './volume.js';

/** Every overlapping pair, by trying them all: flat i0 j0 i1 j1 ..., ascending by (i, j). */
export function findPairs(volumes: Volumes, options: PairOptions = {}): Uint32Array {
  const { margin } = checkPairs(volumes, options);
  const first = prepare('volumes', volumes, margin, options.filters, options.groups);
  const second = options.against
    ? prepare('against', options.against, margin, options.againstFilters, options.againstGroups)
    : first;
  const pairs: number[] = [];
  for (const [i, a] of first.volumes.entries()) {
    if (!a) continue;
    for (let j = options.against ? 0 : i + 1; j < second.volumes.length; j++) {
      if (!boundsMeet(first.bounds, 6 * i, second.bounds, 6 * j)) continue;
      const b = second.volumes[j];
      const wanted = first.category(i) & second.mask(j) && second.category(j) & first.mask(i);
      const sameBody = first.group(i) !== 0 && first.group(i) === second.group(j);
      if (b && wanted && !sameBody && overlaps(first.kind, a, second.kind, b, margin)) pairs.push(i, j);
    }
  }
  return Uint32Array.from(pairs);
}

function prepare(name: string, set: Volumes, margin: number, filters?: Uint32Array, groups?: Uint32Array) {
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
  return {
    kind: set.kind,
    volumes,
    bounds,
    category: (index: number) => filters?.[2 * index] ?? 0xffffffff,
    mask: (index: number) => filters?.[2 * index + 1] ?? 0xffffffff,
    group: (index: number) => groups?.[index] ?? 0,
  };
}

function boundsMeet(a: Float64Array, i: number, b: Float64Array, j: number): boolean {
  return (
    a[i] <= b[j + 3] &&
    b[j] <= a[i + 3] &&
    a[i + 1] <= b[j + 4] &&
    b[j + 1] <= a[i + 4] &&
    a[i + 2] <= b[j + 5] &&
    b[j + 2] <= a[i + 5]
  );
}
