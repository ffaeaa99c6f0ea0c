// The reference for kinds that are minima and then maxima along fixed directions. One is empty if a min > its max.
import type { Affine } from '../math/affine.js';
import { crossingOfSlabs } from '../math/crossing.js';
import { nearestPointWithin } from '../math/nearest-point.js';
import { boundsOfSum, ROUNDING } from '../math/rounding.js';
import { combine, cross, dot, lengthOf, unitPlane, type Vector, xyz } from '../math/vector.js';
import type { KindReference, Volume } from './types.js';

/** Three slabs, and the vectors whose dot products write a direction as a mix of their normals. */
interface Basis {
  slabs: number[];
  duals: number[][];
}

/** The directions start with the world's axes. */
export function slabsReference(directions: number[][]): KindReference {
  const bases = basesOf(directions);
  return {
    directions,
    empty: () => [Infinity, -Infinity].flatMap((bound) => directions.map(() => bound)),
    stateOf(numbers) {
      const [minima, maxima] = [numbers.slice(0, directions.length), numbers.slice(directions.length)];
      if (minima.some((min, k) => min > maxima[k])) return 'empty';
      return minima.includes(Infinity) || maxima.includes(-Infinity) ? 'invalid' : 'solid';
    },
    enclose: (a, b) => Array.from(a, (bound, k) => (k < directions.length ? Math.min : Math.max)(bound, b[k])),
    grow(volume, by) {
      const reaches = directions.map((direction) => direction.reduce((sum, part, k) => sum + (part && by[k]), 0));
      return [
        ...reaches.map((reach, k) => boundsOfSum([volume[k], -reach])[0]),
        ...reaches.map((reach, k) => boundsOfSum([volume[k + directions.length], reach])[1]),
      ];
    },
    boundsOf: (volume) => [...xyz(volume), ...xyz(volume, directions.length)],
    support: (volume, direction, rounding) => support(bases, volume, direction, rounding),
    touchesRegion: (volume, planes) =>
      nearestPointWithin([...planes, ...facesOf(directions, volume)], [0, 0, 0]) !== null,
    distanceTo(volume, point) {
      const outside = [0, 1, 2].map((k) => Math.max(volume[k] - point[k], point[k] - volume[k + directions.length], 0));
      return Math.max(lengthOf(outside), directions.length > 3 ? distanceToSlabs(directions, bases, volume, point) : 0);
    },
    crossing(volume, ...line) {
      const slabs = directions.map((normal, k) => ({ normal, lo: volume[k], hi: volume[k + directions.length] }));
      return crossingOfSlabs(slabs, ...line);
    },
    fit: (points) => fitSlabs(directions, points),
    transform: (volume, affine) => transformSlabs(directions, bases, volume, affine),
  };
}

function basesOf(directions: number[][]): Basis[] {
  const bases: Basis[] = [];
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
  return bases;
}

/** Planes with unit normals that point inward. */
function facesOf(directions: number[][], volume: Volume, widening = 0): number[][] {
  const faces = directions.flatMap((normal, k) => [
    [...normal, widening - volume[k]],
    [...combine(normal, -1), widening + volume[k + directions.length]],
  ]);
  return faces.filter((face) => face[3] < Infinity).map((face) => unitPlane(face) as number[]);
}

/** Slabs that share no point, as rounding can leave those of a flat shape, are all widened until they do. */
function distanceToSlabs(directions: number[][], bases: Basis[], volume: Volume, point: Vector): number {
  const fromPoint = Array.from(volume, (bound, k) => bound - dot(directions[k % directions.length], point));
  const nearestWith = (widening: number) => nearestPointWithin(facesOf(directions, fromPoint, widening), [0, 0, 0]);
  const nearest = nearestWith(0);
  if (nearest) return lengthOf(nearest);
  const doubt = 100 * ROUNDING * Math.max(...fromPoint.map((bound, k) => (k < directions.length ? bound : -bound)));
  return lengthOf(nearestWith(leastWidening(directions, bases, fromPoint) + doubt) ?? [0, 0, 0]);
}

/** Faces share a point if each four do: if none of them lies beyond all that three others allow. */
function leastWidening(directions: number[][], bases: Basis[], volume: Volume): number {
  let least = 0;
  for (const { slabs, duals } of bases) {
    for (const [slab, direction] of directions.entries()) {
      let [lowest, highest, weights] = [0, 0, 1];
      for (let k = 0; k < 3; k++) {
        const weight = dot(duals[k], direction);
        if (weight === 0) continue;
        const [one, other] = [weight * volume[slabs[k]], weight * volume[slabs[k] + directions.length]];
        lowest += Math.min(one, other);
        highest += Math.max(one, other);
        weights += Math.abs(weight);
      }
      least = Math.max(
        least,
        (volume[slab] - highest) / weights,
        (lowest - volume[slab + directions.length]) / weights,
      );
    }
  }
  return least;
}

/** The least bound that any three slabs give, which by linear programming duality is the true one. */
function support(bases: Basis[], volume: Volume, direction: Vector, rounding: number): number {
  let least = Infinity;
  for (const { slabs, duals } of bases) {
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

function fitSlabs(directions: number[][], points: readonly Vector[]): number[] {
  const slabs = directions.map(([x, y, z]) => {
    let [lo, hi] = [Infinity, -Infinity];
    for (const point of points) {
      const height = x * point[0] + y * point[1] + z * point[2];
      const doubt = ROUNDING * (Math.abs(point[0]) + Math.abs(point[1]) + Math.abs(point[2]));
      if (height - doubt > lo && height + doubt < hi) continue;
      const [below, above] = boundsOfSum([x * point[0], y * point[1], z * point[2]]);
      [lo, hi] = [Math.min(lo, below), Math.max(hi, above)];
    }
    return [lo, hi];
  });
  return [0, 1].flatMap((side) => slabs.map((slab) => slab[side]));
}

function transformSlabs(directions: number[][], bases: Basis[], volume: Volume, { columns, shift }: Affine): number[] {
  const highest = (direction: Vector) => {
    const pulledBack = columns.map((column) => dot(column, direction));
    const reach = support(bases, volume, pulledBack, ROUNDING);
    if (reach === Infinity) return reach;
    // An AABB's terms are exact in float64, so a result that float32 holds is kept exactly.
    const terms =
      directions.length === 3
        ? pulledBack.map((weight, k) => weight && weight * volume[weight > 0 ? k + 3 : k])
        : [reach];
    const bound = boundsOfSum([...terms, ...shift.map((t, k) => t * direction[k])])[1];
    return bound === Infinity ? Number.NaN : bound;
  };
  const minima = directions.map((direction) => 0 - highest(combine(direction, -1)));
  // Slabs that share no point bound nothing, but the volume must not turn empty: it still pairs slab by slab.
  return [...minima, ...directions.map((direction, k) => Math.max(highest(direction), minima[k]))];
}
