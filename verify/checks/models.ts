// Judges the answers about a model by the CPU reference. Each is checked as an answer about the model's triangles in the world.
import type { Model, Nearest, NearestOptions, RayHits, RayOptions } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { type PlacedPart, placedParts } from '../../src/cpu/parts.js';
import { REFERENCES } from '../../src/kinds/reference.js';
import { cornersOf, edgesOf } from '../../src/math/triangle.js';
import { combine, cross, distance, dot, lengthOf, type Vector, xyz } from '../../src/math/vector.js';
import { windingNumber } from '../../src/math/winding.js';
import { fail, SMALLEST_LENGTH, sizeOf } from './common.js';
import { isWanted, LATE, NEAR } from './queries.js';

const { FREE_SLOT } = cpu;

function judgeOf(model: Model) {
  const parts = placedParts(model);
  // Under shear, rounding follows the size of the whole part.
  const shearSizes = parts.map(({ triangles }, id) => {
    const columns = [0, 4, 8].map((column) => xyz(model.matrices, 16 * id + column));
    const isSquare = columns.every(
      (a, k) => Math.abs(dot(a, columns[(k + 1) % 3])) <= 1e-6 * lengthOf(a) * lengthOf(columns[(k + 1) % 3]),
    );
    return isSquare ? 0 : triangles.reduce((most, corners) => Math.max(most, 2 * distance(corners, triangles[0])), 0);
  });
  return {
    parts,
    scaleOf: ({ ids, triangles }: Required<RayHits>, at: number, far: number) =>
      sizeOf('triangle', parts[ids[at]].triangles[triangles[at]]) +
      shearSizes[ids[at]] +
      Math.abs(far) +
      SMALLEST_LENGTH,
  };
}

/** How many times as long as wide a triangle is. */
function thinnessOf(triangle: Vector): number {
  const edges = edgesOf(cornersOf(triangle));
  return Math.max(...edges.map(lengthOf)) ** 2 / lengthOf(cross(edges[0], edges[1]));
}

/** What is wrong with the weights or the normal at a place in an answer, whose point is `offset` from `origin`. */
function faultAt(
  found: Required<RayHits>,
  at: number,
  part: PlacedPart,
  origin: Vector,
  offset: Vector,
  allowed: number,
) {
  const [a, b, c] = cornersOf(part.triangles[found.triangles[at]], origin);
  const [u, v] = found.barycentrics.subarray(2 * at);
  const weighted = combine(combine(a, 1 - u - v, b, u), 1, c, v);
  if (!(Math.min(u, v, 1 + 1e-6 - u - v) >= 0 && distance(weighted, offset) <= 2 * allowed))
    return `has the weights ${u} and ${v}`;
  const normal = xyz(found.normals, 3 * at);
  const error = distance(normal, part.normalOf(found.triangles[at]));
  return normal.every(Number.isFinite) && !(error > 1e-4 + 1e-5 * thinnessOf(part.triangles[found.triangles[at]]))
    ? undefined
    : `has the normal ${normal}`;
}

function isBlank({ triangles, distances, barycentrics, normals }: Required<RayHits>, at: number): boolean {
  const rest = [...barycentrics.subarray(2 * at, 2 * at + 2), ...xyz(normals, 3 * at)];
  return triangles[at] === FREE_SLOT && distances[at] === Infinity && rest.every((value) => value === 0);
}

/** No true hit is missed or passed over, and each hit lies on its ray and within tolerance of its triangle. */
export function checkModelHits(given: RayHits, model: Model, rays: Float32Array, options: RayOptions = {}): void {
  const [hits, expected] = [given as Required<RayHits>, cpu.castRays(model, rays, options)];
  const { parts, scaleOf } = judgeOf(model);
  if (hits.ids.length < expected.ids.length) fail(`${hits.ids.length} hits, not ${expected.ids.length}`);
  for (const [at, wanted] of expected.ids.entries()) {
    const ray = rays.subarray(8 * at, 8 * at + 8);
    const [origin, direction, id, t, wantedT] = [
      xyz(ray),
      xyz(ray, 4),
      hits.ids[at],
      hits.distances[at],
      expected.distances[at],
    ];
    const wrong = (what: string) =>
      fail(
        `ray ${at} (${ray}) ${what}: ${id}/${hits.triangles[at]} at ${t}, where ${wanted}/${expected.triangles[at]} at ${wantedT} is first`,
      );
    const speed = lengthOf(direction);
    // Which side of a triangle a ray meets is open if it runs along it.
    const grazes = ({ ids, triangles }: Required<RayHits>) =>
      Boolean(model.sides?.[ids[at]]) &&
      !(
        Math.abs(dot(parts[ids[at]].normalOf(triangles[at]), direction)) >
        1e-5 * speed * thinnessOf(parts[ids[at]].triangles[triangles[at]])
      );
    if (id === FREE_SLOT) {
      if (!isBlank(hits, at) || (wanted !== FREE_SLOT && !grazes(expected))) wrong('misses');
      continue;
    }
    const corners = parts[id]?.triangles[hits.triangles[at]];
    if (!(corners && isWanted(options, at, id) && t >= ray[3] && t <= ray[7])) wrong('has a hit that it may not');
    if (parts[id].letsThrough(hits.triangles[at], direction) && !grazes(hits)) wrong('hits the wrong side');
    const allowed = NEAR * scaleOf(hits, at, speed * (Math.abs(t) + Math.abs(ray[3]))) + 1e-11 * lengthOf(origin);
    const [enter, exit] = REFERENCES.triangle.crossing(corners, origin, direction, allowed);
    if (!(enter <= t && t <= exit)) wrong(`has a false hit on ${corners}`);
    const fault = faultAt(hits, at, parts[id], origin, combine(direction, t), allowed);
    if (fault) wrong(fault);
    if (options.any || wanted === FREE_SLOT || grazes(expected)) continue;
    const isLate = (t - wantedT) * speed > LATE * scaleOf(expected, at, speed * wantedT);
    if (isLate || (wantedT === ray[3] && (t > wantedT || id > wanted))) wrong('passes over a hit');
  }
}

/** Each list is in order and has true distances, points and signs, and none is longer than the reference's in that place. */
export function checkModelNearest(given: Nearest, model: Model, points: Float32Array, options: NearestOptions): void {
  const [found, expected] = [given as Required<Nearest>, cpu.findNearest(model, points, { ...options, signed: false })];
  const { parts, scaleOf } = judgeOf(model);
  const { k, maxDistance = Infinity } = options;
  if (found.ids.length < expected.ids.length) fail(`${found.ids.length} ids, not ${expected.ids.length}`);
  for (const [at, wanted] of expected.ids.entries()) {
    const [index, id, gap, wantedGap] = [
      Math.floor(at / k),
      found.ids[at],
      Math.abs(found.distances[at]),
      expected.distances[at],
    ];
    const point = xyz(points, 3 * index);
    const wrong = (what: string) =>
      fail(
        `place ${at % k} of point ${index} (${point}) ${what}: ${id}/${found.triangles[at]} at ${found.distances[at]}, not ${wanted} at ${wantedGap}`,
      );
    if (id === FREE_SLOT) {
      if (wanted !== FREE_SLOT || !isBlank(found, at)) wrong('is empty');
      continue;
    }
    const corners = parts[id]?.triangles[found.triangles[at]];
    if (!(corners && isWanted(options, index, id)) || gap > Math.fround(maxDistance))
      wrong('has a part that it may not');
    if (found.ids.subarray(k * index, at).includes(id)) wrong('is repeated');
    const before = at % k > 0 ? Math.abs(found.distances[at - 1]) : -1;
    if (before > gap || (before === gap && gap < Math.fround(maxDistance) && found.ids[at - 1] > id))
      wrong('is out of order');
    const exact = cpu.closestOnTriangle(corners, point).distance;
    const allowed = NEAR * scaleOf(found, at, exact) + 1e-11 * lengthOf(point);
    if (!(Math.abs(gap - exact) <= allowed)) wrong(`should be ${exact} from ${corners}`);
    if (wanted !== FREE_SLOT && gap - wantedGap > NEAR * scaleOf(expected, at, wantedGap) + allowed)
      wrong('is too far');
    const offset = combine(xyz(found.points, 3 * at), 1, point, -1);
    const coarse = allowed + 2e-7 * lengthOf(point);
    if (!(Math.abs(lengthOf(offset) - exact) <= coarse)) wrong(`has the point ${xyz(found.points, 3 * at)}`);
    const fault = faultAt(found, at, parts[id], point, offset, coarse);
    if (fault) wrong(fault);
    const winding = options.signed ? Math.abs(windingNumber(parts[id].triangles, point)) : 0;
    const isInside = found.distances[at] < 0;
    if (exact > allowed && (isInside ? winding < 0.25 : winding > 0.75))
      wrong(`has the wrong sign for a winding of ${winding}`);
  }
}
