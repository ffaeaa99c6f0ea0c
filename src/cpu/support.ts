import type { Kind } from '../core/kinds.js';
import { combine, cross, dot, lengthOf, type Vector } from '../core/vector.js';
import { ROUNDING, reachAlong } from './parallelepiped.js';
import { halfAxesOf, slabDirections, type Volume } from './volume.js';

/** Three slabs, and the vectors whose dot products write a direction as a mix of their normals. */
interface Basis {
  slabs: number[];
  duals: number[][];
}

const basesByKind = /* @__PURE__ */ new Map<Kind, Basis[]>();

function basesOf(kind: Kind): Basis[] {
  let bases = basesByKind.get(kind);
  if (bases) return bases;
  bases = [];
  const directions = slabDirections(kind);
  for (const [i, a] of directions.entries()) {
    for (const [j, b] of directions.slice(0, i).entries()) {
      for (const [k, c] of directions.slice(0, j).entries()) {
        const volume = dot(a, cross(b, c));
        if (volume !== 0)
          bases.push({
            slabs: [i, j, k],
            duals: [cross(b, c), cross(c, a), cross(a, b)].map((v) => combine(v, 1 / volume)),
          });
      }
    }
  }
  basesByKind.set(kind, bases);
  return bases;
}

/**
 * The largest dot(direction, p) over a solid volume, plus `rounding` times the terms summed. For slabs it is
 * the least bound that any three of them give, which by linear programming duality is the true one.
 */
export function support(kind: Kind, volume: Volume, direction: Vector, rounding = ROUNDING): number {
  if (kind === 'sphere' || kind === 'obb') {
    const reach = kind === 'sphere' ? volume[3] * lengthOf(direction) : reachAlong(halfAxesOf(volume), direction);
    return dot(volume, direction) + reach + rounding * (reach + lengthOf(volume) * lengthOf(direction));
  }
  let least = Infinity;
  for (const { slabs, duals } of basesOf(kind)) {
    let bound = 0;
    for (let k = 0; k < 3; k++) {
      const weight = dot(duals[k], direction);
      const term = weight === 0 ? 0 : weight * volume[slabs[k] + (weight > 0 ? volume.length / 2 : 0)];
      bound += term === Infinity ? term : term + rounding * Math.abs(term);
    }
    least = Math.min(least, bound);
  }
  return least;
}
