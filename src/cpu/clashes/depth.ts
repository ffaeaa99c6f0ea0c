// How far one surface gets from another, on one side of it. Each triangle is cut up until every piece is near enough to
// one triangle of the other, or lies wholly on the wrong side.
import { openingWidthOf } from '../../math/clash-lengths.js';
import { combine, distance, dot, unit, type Vector } from '../../math/vector.js';
import { above, ballAround, below, closestOn, type Facet, type Polygon, within } from './facets.js';
import { boundsWithin, INSIDE, nearestOf, type Surface } from './surface.js';

/** The depth that is found is at least the true one divided by this. */
const DEPTH_RATIO = 1.02;

export interface Sample {
  gap: number;
  point: Vector;
}

/** The point of `own` that is deepest in `other`; null if none is deeper than `least`. */
export function deepestPoint(own: Surface, other: Surface, least: number): Sample | null {
  return [...fartherPoints(own, other, true, least)].at(-1) ?? null;
}

/** Any point of `own` that is deeper in `other` than `least`. */
export function findBurial(own: Surface, other: Surface, least: number): Sample | null {
  return fartherPoints(own, other, true, least).next().value ?? null;
}

export function sticksOut(own: Surface, other: Surface, tolerance: number): boolean {
  if (!own.whole.every((bound, k) => (k < 3 ? other.whole[k] - bound : bound - other.whole[k]) <= tolerance))
    return true;
  return !fartherPoints(own, other, false, tolerance).next().done;
}

/** Points of `own` that are inside `other`, or outside it, each farther from its surface than the last. */
function* fartherPoints(own: Surface, other: Surface, inside: boolean, least: number): Generator<Sample> {
  const enclosure = other.enclosure();
  if (inside && enclosure.isFlat) return;
  const width = openingWidthOf(other, enclosure);
  let level = least;
  const pieces: { polygon: Polygon; facets: Facet[] }[] = [];
  for (let triangle = 0; triangle < own.count; triangle++) {
    if (inside && !boundsWithin(own.bounds, 6 * triangle, other.whole, 0, 0)) continue;
    pieces.push({ polygon: own.facetAt(triangle).corners, facets: other.facets() });
  }
  // Breadth first, so that the level rises before much is cut.
  for (const piece of pieces) {
    const polygon = inside ? within(piece.polygon, other.slabs, -level) : piece.polygon;
    if (polygon.length === 0) continue;
    const { center, radius } = ballAround(polygon);
    const { facet, gap } = nearestOf(piece.facets, center);
    const isCovered = () =>
      polygon.every((corner) => distance(corner, closestOn(facet, corner)) <= DEPTH_RATIO * level);
    if (gap <= level && isCovered()) continue;
    const facets = piece.facets.filter((each) => distance(each.center, center) - each.radius <= gap + 2 * radius);
    let cutter = facet;
    if (gap > level) {
      const winding = other.windingAt(center);
      if (winding > INSIDE === inside) {
        yield { gap, point: center };
        level = gap;
        if (isCovered()) continue;
      } else {
        const met = gap > radius ? undefined : facets.find(({ slabs }) => within(polygon, slabs, level / 4).length > 0);
        const steady = Math.max(Math.abs(winding - INSIDE), 1 / 32) * Math.max(gap, width);
        if (!met && (radius <= steady || enclosure.isClosed)) continue;
        cutter = met ?? facet;
      }
    }
    for (const part of cut(polygon, center, cutter, level)) pieces.push({ polygon: part, facets });
  }
}

/** In two, where the polygon leaves the space around the facet if it can. Otherwise across its middle. */
function cut(polygon: Polygon, center: Vector, facet: Facet, level: number): Polygon[] {
  const [reach, sliver] = [((1 + DEPTH_RATIO) / 2) * level, level / 400];
  const [{ normal, lo, hi }, ...sides] = facet.slabs;
  const foot = closestOn(facet, center);
  const away = unit(combine(center, 1, foot, -1)) ?? normal;
  const farthest = polygon.reduce((best, corner) =>
    distance(corner, center) > distance(best, center) ? corner : best,
  );
  const along = unit(combine(farthest, 1, center, -1)) ?? normal;
  const planes: [Vector, number][] = [
    [normal, hi + reach],
    [normal, lo - reach],
    ...sides.flatMap((side): [Vector, number][] => [
      [side.normal, side.lo],
      [side.normal, side.hi],
    ]),
    [away, dot(away, foot) + reach],
  ];
  const [direction, height] = planes.find(([axis, at]) => {
    const heights = polygon.map((corner) => dot(axis, corner) - at);
    return Math.min(...heights) < -sliver && Math.max(...heights) > sliver;
  }) ?? [along, dot(along, center)];
  return [below(polygon, direction, height), above(polygon, direction, height)];
}
