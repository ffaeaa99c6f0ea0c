// Checks that fitted and transformed volumes hold what they must, with no tolerance, and little more.

import type { FitOptions, Kind, Volume, Volumes } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { FREE_SLOT } from '../../src/constants.js';
import { support } from '../../src/cpu/volume.js';
import { isDop } from '../../src/kinds/kinds.js';
import { distanceToBox, halfAxesOf } from '../../src/math/parallelepiped.js';
import { combine, cross, dot, lengthOf, type Vector, xyz } from '../../src/math/vector.js';
import { FITTED_KINDS } from '../scenes/standard.js';
import { countOf, fail, sizeOf } from './common.js';
import { dopVolume } from './dop-volume.js';

/** Returns a test of whether a volume holds a point, in float64. */
export function holder(kind: Kind, volume: Volume): (point: Vector) => boolean {
  const center = xyz(volume);
  if (kind === 'sphere') return (point) => lengthOf(combine(point, 1, center, -1)) <= volume[3];
  if (kind !== 'obb') {
    const directions = cpu.slabDirections(kind);
    return (point) =>
      directions.every((d, k) => volume[k] <= dot(d, point) && dot(d, point) <= volume[k + directions.length]);
  }
  const [u, v, w] = halfAxesOf(volume);
  const normals = [cross(v, w), cross(w, u), cross(u, v)];
  const reach = Math.abs(dot(u, normals[0]));
  return (point) => {
    const offset = combine(point, 1, center, -1);
    return reach > 0
      ? normals.every((normal) => Math.abs(dot(normal, offset)) <= reach)
      : distanceToBox(offset, [u, v, w]) === 0;
  };
}

/** The volume enclosed. For spheres and boxes, lengths under `thinnest` count as that. */
export function volumeOf(kind: Kind, volume: Volume, thinnest = 0): number {
  if (cpu.stateOf(kind, volume) !== 'solid') return 0;
  if (kind === 'sphere') return (4 / 3) * Math.PI * Math.max(volume[3], thinnest) ** 3;
  if (isDop(kind)) return dopVolume(kind, volume);
  const box = cpu.boundsOf(kind, volume);
  const [u, v, w] = halfAxesOf(volume);
  if (kind === 'obb' && thinnest === 0) return 8 * Math.abs(dot(u, cross(v, w)));
  const edges =
    kind === 'obb' ? [u, v, w].map((axis) => 2 * lengthOf(axis)) : [0, 1, 2].map((k) => box[k + 3] - box[k]);
  return edges.reduce((product, edge) => product * Math.max(edge, thinnest), 1);
}

/** Each volume holds every vertex of its mesh, and each OBB is orthogonal and right-handed. */
export function checkHoldsVertices(fitted: Volumes, meshes: Float32Array[]): void {
  const { kind } = fitted;
  if (countOf(fitted) !== meshes.length) fail(`${countOf(fitted)} volumes for ${meshes.length} meshes`);
  for (const [index, mesh] of meshes.entries()) {
    const volume = cpu.volumeAt(fitted, index);
    if (cpu.stateOf(kind, volume) !== (mesh.length > 0 ? 'solid' : 'empty'))
      fail(`mesh ${index} has the volume ${volume}`);
    const holds = holder(kind, volume);
    for (let at = 0; at < mesh.length; at += 3)
      if (!holds(xyz(mesh, at))) fail(`vertex ${at / 3} of mesh ${index} is outside its ${kind}`);
    if (kind !== 'obb') continue;
    const axes = halfAxesOf(volume);
    const square = axes.every(
      (a, k) => Math.abs(dot(a, axes[(k + 1) % 3])) <= 1e-5 * lengthOf(a) * lengthOf(axes[(k + 1) % 3]),
    );
    if (!square || dot(axes[0], cross(axes[1], axes[2])) < 0)
      fail(`the axes of mesh ${index} are not orthogonal and right-handed`);
  }
}

/** Each volume holds its mesh, and is about as small as the reference's. */
export function checkFit(fitted: Volumes, meshes: Float32Array[], options: FitOptions): void {
  checkHoldsVertices(fitted, meshes);
  const { kind } = fitted;
  const expected = cpu.fitBounds(meshes, options);
  for (const [index, mesh] of meshes.entries()) {
    if (mesh.length === 0) continue;
    const [volume, wanted] = [cpu.volumeAt(fitted, index), cpu.volumeAt(expected, index)];
    const rounding = 2e-6 * Math.max(...cpu.boundsOf(kind, wanted).map(Math.abs)) + 1e-25;
    let close: boolean;
    if (kind === 'sphere') close = volume[3] <= 1.02 * wanted[3] + rounding;
    else if (kind !== 'obb')
      close = volume.every((bound, k) => Math.abs(bound - wanted[k]) <= (k % (volume.length / 2) < 3 ? 0 : rounding));
    else
      close =
        (options.method === 'pca' && hasTiedAxes(mesh)) ||
        volumeOf(kind, volume, 200 * rounding) <= 1.04 * volumeOf(kind, wanted, 200 * rounding);
    if (!close) fail(`the ${kind} of mesh ${index} is ${volume}, where ${wanted} would do`);
  }
}

// Where eigenvalues nearly tie, rounding decides the covariance box.
function hasTiedAxes(mesh: Float32Array): boolean {
  const { values } = cpu.eigenSymmetric(cpu.computeMoments([mesh]).subarray(3));
  return Math.min(values[0] - values[1], values[1] - values[2]) <= 1e-3 * values[0];
}

/** Each world volume holds the exact image of its local one, and is about as small as the reference's. */
export function checkTransform(
  world: Volumes,
  local: Volumes,
  matrices: Float32Array,
  boundsIndex?: Uint32Array,
): void {
  const { kind } = local;
  const expected = cpu.transformBounds(local, matrices, { boundsIndex });
  if (countOf(world) !== countOf(expected)) fail(`${countOf(world)} volumes for ${countOf(expected)} matrices`);
  for (let object = 0; object < countOf(world); object++) {
    const [volume, wanted] = [cpu.volumeAt(world, object), cpu.volumeAt(expected, object)];
    if (cpu.stateOf(kind, volume) !== cpu.stateOf(kind, wanted))
      fail(`object ${object} has the volume ${volume}, not ${wanted}`);
    const index = boundsIndex?.[object] ?? object;
    if (index === FREE_SLOT || cpu.stateOf(kind, wanted) === 'empty') continue;
    const source = cpu.volumeAt(local, index);
    const m = matrices.subarray(16 * object, 16 * object + 16);
    if (!holdsImage(kind, volume, source, m))
      fail(`object ${object}, ${volume}, does not hold the image of ${source} under ${m}`);
    if (!FITTED_KINDS.includes(kind)) continue;
    const measure = (of: Volume) => (kind === 'sphere' ? sizeOf(kind, of) : sizeOf('aabb', cpu.boundsOf(kind, of)));
    // A k-DOP's reach comes from three of its slabs, not all, so it is only sure to do as well as its AABB.
    const byBox = isDop(kind) && cpu.transformBounds(cpu.packVolumes('aabb', [cpu.boundsOf(kind, source)]), m).data;
    const [own, exact] = [measure(volume), byBox ? sizeOf('aabb', byBox) : measure(wanted)];
    const reach =
      Math.max(...cpu.boundsOf(kind, source).map(Math.abs)) * Math.max(...m.subarray(0, 12).map(Math.abs)) +
      lengthOf(xyz(m, 12));
    // A nearly singular OBB gets new axes.
    const allowed = kind === 'obb' ? 2 : kind === 'sphere' ? 1.03 : 1;
    if (own > allowed * exact + (kind === 'obb' ? 1e-3 : 1e-5) * reach + 1e-25)
      fail(`object ${object} has size ${own}, where ${exact} would do`);
  }
}

/** A point or triangle cannot grow, so each corner need only be its image to within rounding. */
export function holdsImage(kind: Kind, volume: Volume, source: Volume, m: Float32Array): boolean {
  const [columns, shift] = [[xyz(m), xyz(m, 4), xyz(m, 8)], xyz(m, 12)];
  const linear = (point: Vector) => columns.reduce((sum, column, k) => combine(sum, 1, column, point[k]), [0, 0, 0]);
  if (!FITTED_KINDS.includes(kind)) {
    return Array.from(volume).every((found, at) => {
      const terms = [...columns.map((column, k) => column[at % 3] * source[at - (at % 3) + k]), shift[at % 3]];
      const [sum, magnitude] = [terms, terms.map(Math.abs)].map((all) => all.reduce((a, b) => a + b));
      return Math.abs(found - sum) <= 1e-6 * magnitude + 1e-25;
    });
  }
  if (kind === 'sphere' || kind === 'obb') {
    // Seen from the new centre, so that float64 has digits to spare far from the origin.
    const drift = combine(combine(shift, 1, volume, -1), 1, linear(source), 1);
    if (kind === 'sphere') {
      const [x, y, z] = columns;
      const stretch = Math.sqrt(
        cpu.eigenSymmetric([dot(x, x), dot(x, y), dot(x, z), dot(y, y), dot(y, z), dot(z, z)]).values[0],
      );
      return lengthOf(drift) + stretch * source[3] <= volume[3] * (1 + 1e-14);
    }
    const corners = cpu.obbCorners([...drift, ...halfAxesOf(source).flatMap(linear)]);
    const holds = holder(kind, [0, 0, 0, ...halfAxesOf(volume).flat()]);
    return [0, 1, 2, 3, 4, 5, 6, 7].every((corner) => holds(xyz(corners, 3 * corner)));
  }
  return cpu.slabDirections(kind).every((direction, k) =>
    [-1, 1].every((side) => {
      const along = combine(direction, side);
      const pulledBack = columns.map((column) => dot(column, along));
      return (
        support(kind, source, pulledBack, -1e-15) + dot(shift, along) <=
        side * volume[side < 0 ? k : k + volume.length / 2]
      );
    }),
  );
}

/** The mean to 1e-5 of the spread or a unit in its last place, and the covariance to 1e-4 of its trace. */
export function checkMoments(moments: Float32Array, meshes: Float32Array[]): void {
  const expected = cpu.computeMoments(meshes);
  if (moments.length !== expected.length) fail(`${moments.length} moments for ${meshes.length} meshes`);
  for (const [at, wanted] of expected.entries()) {
    const first = at - (at % 9);
    const trace = dot([1, 1, 1], [expected[first + 3], expected[first + 6], expected[first + 8]]);
    const allowed = at % 9 < 3 ? 1e-5 * Math.sqrt(trace) + 2 ** -22 * Math.abs(wanted) : 1e-4 * trace;
    if (!(Math.abs(moments[at] - wanted) <= allowed))
      fail(`moment ${at % 9} of mesh ${first / 9} is ${moments[at]}, not ${wanted}`);
  }
}
