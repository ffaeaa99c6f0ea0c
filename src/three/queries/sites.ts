// Chooses the origins that a call's float32 numbers are relative to. With one near its queries, rounding follows the
// distance to what they find, wherever the scene is.
import type { Triple } from '../../math/vector.js';
import { roundNear } from '../overlaps/origin.js';

export interface Site {
  origin: Triple;
  queries: number[];
}

/** In sizes of a small part: how far queries may be from their origin at best, and before they get several. */
const NEAR = 16;
const FAR = 2 ** 12;
/** Each site costs a tree of all the parts. */
const MOST_SITES = 64;

/** `points` are where the queries start. The origin in use is kept if it serves. */
export function chooseSites(points: Float64Array, inUse: Triple, size: number): Site[] {
  for (let sizes = NEAR; ; sizes *= 4) {
    const sites = gather(points, inUse, sizes * size, sizes < FAR ? 1 : MOST_SITES);
    if (sites) return sites;
  }
}

function gather(points: Float64Array, inUse: Triple, reach: number, most: number): Site[] | undefined {
  const sites: Site[] = [];
  let at = 0;
  const serves = ({ origin }: Site) =>
    Math.abs(points[at] - origin[0]) <= reach &&
    Math.abs(points[at + 1] - origin[1]) <= reach &&
    Math.abs(points[at + 2] - origin[2]) <= reach;
  for (; at < points.length; at += 3) {
    let site = sites.find(serves);
    if (!site) {
      if (sites.length === most) return undefined;
      site = { origin: inUse, queries: [] };
      // Few binary digits, so that numbers on a grid stay on it.
      if (!serves(site)) site.origin = roundNear([points[at], points[at + 1], points[at + 2]], reach / 16);
      sites.push(site);
    }
    site.queries.push(at / 3);
  }
  return sites;
}
