// Whether two surfaces pass through each other, which is all that shows a crossing of parts too thin to be gone into.
// Each must get clear of the other on both its sides. So a move by the tolerance would not part them, as it would a
// sheet that stands on another and is sunk in a little.
import { isSheetLike } from '../../math/clash-lengths.js';
import { combine, cross, dot, lengthOf, reject, unit, type Vector } from '../../math/vector.js';
import { ballAround, type Facet, within } from './facets.js';
import { nearestOf, type Surface, trianglePairs } from './surface.js';

/** A surface, and its triangle at the place in question. */
interface Side {
  facets: Facet[];
  facet: Facet;
}

/** Planes at a smaller angle than this count as parallel. */
const LEAST_SINE = 1e-4;
/** In tolerances: how far a climb goes up at a time, and in all. */
const CLIMB = { step: 0.53, height: 4 };
const MOST_STEPS = { climb: 24, slide: 64 };
const SIGNS = [1, -1];

/** A point where they do; null if there is none. */
export function findPassage(a: Surface, b: Surface, tolerance: number): Vector | null {
  const areSheets = [a, b].every((part) => isSheetLike(part, part.enclosure(), tolerance));
  for (const [s, t] of trianglePairs(a, b, () => tolerance / 16)) {
    const sides = [
      { facets: a.facets(), facet: a.facetAt(s) },
      { facets: b.facets(), facet: b.facetAt(t) },
    ];
    const [own, other] = sides[1].facet.hasArea ? sides : sides.toReversed();
    const shared = within(own.facet.corners, other.facet.slabs, tolerance / 16);
    if (shared.length === 0 || !other.facet.hasArea) continue;
    const normal = other.facet.frame[2];
    // A segment lies in any plane through it.
    const upright = cross(own.facet.frame[0], normal);
    const anyNormal = lengthOf(upright) > LEAST_SINE ? (unit(upright) as Vector) : other.facet.frame[0];
    const ownNormal = own.facet.hasArea ? own.facet.frame[2] : anyNormal;
    if (lengthOf(cross(ownNormal, normal)) < LEAST_SINE) continue;
    const line = unit(cross(ownNormal, normal)) as Vector;
    const { center } = ballAround(shared);
    const along = shared.map((corner) => dot(line, corner));
    const bothWays = (side: Side, way: Vector, from?: Side) =>
      SIGNS.every((sign) => climbs(side, center, combine(way, sign), tolerance, from));
    const isWide = () =>
      Math.max(...along) - Math.min(...along) > tolerance || bothWays(other, line) || bothWays(own, line);
    const crosses = bothWays(own, normal, other) && bothWays(other, ownNormal, own);
    const steps = () =>
      stepsThrough(own, other, center, normal, line, tolerance) ||
      stepsThrough(other, own, center, ownNormal, line, tolerance);
    if ((crosses || (areSheets && steps())) && isWide()) return center;
  }
  return null;
}

/** Whether `own` comes down onto `flat` at `start`, runs along it, and is on its other side once they part. */
function stepsThrough(own: Side, flat: Side, start: Vector, normal: Vector, line: Vector, tolerance: number): boolean {
  const partAt = (point: Vector, turning: Side, up: Vector, straight: Side, onward: Vector) =>
    climbs(turning, point, up, tolerance, straight) && climbs(straight, point, onward, tolerance, turning, -1);
  return SIGNS.some((sign) =>
    SIGNS.some((way) => {
      const [up, onward] = [combine(normal, sign), combine(cross(normal, line), way)];
      if (!partAt(start, own, up, flat, combine(onward, -1))) return false;
      const end = endOfContact(own, flat, start, onward, tolerance);
      const [first, second] = [own, flat].map(({ facets }) => ({ facets, facet: nearestOf(facets, end).facet }));
      return partAt(end, first, combine(up, -1), second, onward) || partAt(end, second, up, first, onward);
    }),
  );
}

function endOfContact(own: Side, flat: Side, start: Vector, onward: Vector, tolerance: number): Vector {
  let [place, stride, growth] = [start, tolerance, 2];
  for (let k = 0; k < MOST_STEPS.slide && stride > tolerance / 16; k++) {
    const { foot, gap } = nearestOf(flat.facets, combine(place, 1, onward, stride));
    const isShared = gap < stride / 2 && nearestOf(own.facets, foot).gap < tolerance / 2;
    if (isShared) place = foot;
    else growth = 1;
    stride *= isShared ? growth : 1 / 2;
  }
  return place;
}

/**
 * Whether a way over the surface leads from `start` to a place that is more than `tolerance` higher. If `from` is given,
 * the place must be that far from it too, in a direction whose cosine with `up` is over `leastCosine`.
 */
function climbs(side: Side, start: Vector, up: Vector, tolerance: number, from?: Side, leastCosine = 0.5): boolean {
  const heightOf = (point: Vector) => dot(up, combine(point, 1, start, -1));
  const topOf = ({ corners }: Facet) =>
    corners.reduce((top, corner) => (heightOf(corner) > heightOf(top) ? corner : top));
  const step = CLIMB.step * tolerance;
  let [place, { facet }] = [start, side];
  const riseOf = (each: Facet) => heightOf(topOf(each)) - heightOf(place);
  for (let k = 0; k < MOST_STEPS.climb && heightOf(place) < CLIMB.height * tolerance; k++) {
    const slope = reject(up, facet.frame[2]);
    const isSloped = lengthOf(slope) > LEAST_SINE;
    const uphill = isSloped ? nearestOf(side.facets, combine(place, 1, slope, step / dot(slope, slope))) : undefined;
    if (uphill && uphill.gap < step / 2) [place, facet] = [uphill.foot, uphill.facet];
    else if (riseOf(facet) > step / 8) {
      const share = Math.min(step / riseOf(facet), 1);
      place = combine(place, 1 - share, topOf(facet), share);
    } else {
      const overhead = nearestOf(side.facets, combine(place, 1, up, step));
      if (riseOf(overhead.facet) <= step / 8) return false;
      [place, facet] = [overhead.foot, overhead.facet];
    }
    if (heightOf(place) <= tolerance) continue;
    if (!from) return true;
    const { foot, gap } = nearestOf(from.facets, place);
    if (gap > tolerance && dot(up, combine(place, 1, foot, -1)) > leastCosine * gap) return true;
  }
  return false;
}
