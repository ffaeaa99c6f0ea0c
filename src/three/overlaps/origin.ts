// Chooses the point that a scene's float32 numbers are relative to.
import { distance, type Triple, type Vector } from '../../math/vector.js';

/** Where a part is, and its three edges added. */
export interface Spot {
  center: Triple;
  size: number;
}

/** At this many times its size from the origin, a part is rounded by as much as the pair tests may err. */
const FAR = 2 ** 10;
/** Another origin must bring this share of the parts this many times nearer. A scene that is merely wide keeps its own. */
const WORTHWHILE = { share: 1 / 4, gain: 8 };

export function chooseOrigin(all: Spot[]): Triple {
  const zero: Triple = [0, 0, 0];
  const spots = all.filter(({ center, size }) => Number.isFinite(distance(center, zero) + size));
  if (!spots.some(({ center, size }) => distance(center, zero) > FAR * size)) return zero;
  const { center, size } = middleOf(spots);
  const candidate = roundNear(center, size);
  const countHelped = (from: Vector, to: Vector) =>
    spots.filter(
      (spot) => distance(spot.center, from) > Math.max(FAR * spot.size, WORTHWHILE.gain * distance(spot.center, to)),
    ).length;
  const helped = countHelped(zero, candidate);
  return helped >= WORTHWHILE.share * spots.length && helped > countHelped(candidate, zero) ? candidate : zero;
}

/** The spot nearest the median. A mean, or the median itself, may lie between two sites and serve neither. */
function middleOf(spots: Spot[]): Spot {
  const median = [0, 1, 2].map((k) => Float64Array.from(spots, ({ center }) => center[k]).sort()[spots.length >> 1]);
  return spots.reduce((best, spot) => (distance(spot.center, median) < distance(best.center, median) ? spot : best));
}

/** A point well within `size` of the given one that has few binary digits, so that numbers on a grid stay on it. */
export function roundNear(point: Triple, size: number): Triple {
  const step = 2 ** Math.floor(Math.log2(size / 2));
  // Adding zero turns -0 into 0.
  return step > 0 ? (point.map((value) => Math.round(value / step) * step + 0) as Triple) : point;
}
