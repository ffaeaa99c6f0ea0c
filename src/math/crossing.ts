import { combine, dot, lengthOf, type Vector } from './vector.js';

/** The parameters at which a line enters and leaves a convex solid. It misses if `enter` is after `exit`. */
export type Crossing = [enter: number, exit: number];

/** The points with lo <= dot(normal, p) <= hi. */
export type Slab = { normal: Vector; lo: number; hi: number };

const MISS: Crossing = [Infinity, -Infinity];

/** Through what some slabs share, each of them widened by `padding`. */
export function crossingOfSlabs(slabs: Slab[], origin: Vector, direction: Vector, padding: number): Crossing {
  let [enter, exit] = [-Infinity, Infinity];
  for (const { normal, lo, hi } of slabs) {
    const [start, rate, room] = [dot(normal, origin), dot(normal, direction), padding * lengthOf(normal)];
    const [below, above] = [lo - start - room, hi - start + room];
    if (below > above || (rate === 0 && (below > 0 || above < 0))) return MISS;
    if (rate === 0) continue;
    enter = Math.max(enter, (rate > 0 ? below : above) / rate);
    exit = Math.min(exit, (rate > 0 ? above : below) / rate);
  }
  return [enter, exit];
}

export function crossingOfBall(center: Vector, radius: number, origin: Vector, direction: Vector): Crossing {
  const offset = [0, 1, 2].map((k) => center[k] - origin[k]);
  const speed = lengthOf(direction);
  if (speed === 0) return lengthOf(offset) <= radius ? [-Infinity, Infinity] : MISS;
  const nearest = dot(offset, direction) / speed / speed;
  const aside = lengthOf(combine(offset, 1, direction, -nearest));
  if (aside > radius) return MISS;
  const half = Math.sqrt((radius - aside) * (radius + aside)) / speed;
  return [nearest - half, nearest + half];
}
