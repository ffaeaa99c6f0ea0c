// How a body moves between two matrices: its origin goes straight, it turns the short way about one axis, and its scale and
// shear change evenly.
import { mat3d, quatd, vec3d } from 'wgpu-matrix';
import type { Affine } from './affine.js';
import { combine, cross, dot, lengthOf, unit, type Vector } from './vector.js';

type Columns = Affine['columns'];

const LARGEST_STEP = Math.PI / 16;
/** In radians: how far float32 may put off the rotation of a matrix with square corners, and one that is of any use. */
const [LEAST_DOUBT, MOST_DOUBT] = [2 ** -15, 2 ** -7];
/** Whatever the turn, a point stays within this share of its two distances from the origin, added, of its chord. */
const ANY_TURN = 0.72;

const normOf = (m: Columns) => Math.hypot(...m.flat());
const withUnitNorm = (m: Columns) => m.map((column) => combine(column, 1 / normOf(m)));
const cofactorsOf = (m: Columns) => m.map((_, k) => cross(m[(k + 1) % 3], m[(k + 2) % 3]));

function turned(m: Columns, axis: Vector, angle: number): Columns {
  const rotation = quatd.fromAxisAngle(Array.from(axis), angle);
  return m.map((column) => [...vec3d.transformQuat(column, rotation)]);
}

/** `doubt` is large, or NaN, for a matrix that leaves only a line. One that leaves only a plane is as good mirrored as not. */
function linearOf(given: Columns) {
  const m = withUnitNorm(given);
  const area = normOf(cofactorsOf(m));
  const skew = Math.hypot(...m.map((column, k) => lengthOf(column) * lengthOf(m[(k + 1) % 3]))) / area;
  const thickness = dot(m[0], cross(m[1], m[2])) / area ** 2;
  const isFlat = Math.abs(thickness) < 2 ** -10 + 2 ** -20 * skew ** 2;
  return { doubt: LEAST_DOUBT * skew, handedness: thickness < 0 ? -1 : 1, isFlat };
}

/** The rotation of the polar decomposition, by Newton's iteration (Higham, 1986). Of a mirror, that of its opposite. */
function rotationOf(given: Columns, handedness: number) {
  let m = withUnitNorm(given.map((column) => combine(column, handedness)));
  for (let round = 0; round < 8; round++)
    m = withUnitNorm(withUnitNorm(cofactorsOf(m)).map((column, k) => combine(column, 1, m[k], 1)));
  return quatd.normalize(quatd.fromMat(mat3d.create(...combine(m.flat(), Math.sqrt(3)))));
}

/** The short way from one linear part to the other; null if they do not show it. */
export function turnBetween(first: Columns, next: Columns) {
  const [before, after] = [first, next].map(linearOf);
  const doubt = before.doubt + after.doubt;
  if (!(doubt < MOST_DOUBT && (before.isFlat || after.isFlat || before.handedness === after.handedness))) return null;
  const { handedness } = before.isFlat ? after : before;
  const whole = quatd.multiply(rotationOf(next, handedness), quatd.conjugate(rotationOf(first, handedness)));
  const w = Math.abs(whole[3]);
  // A half turn is as short either way.
  if (w <= doubt) return null;
  const axis = combine(unit(whole) ?? [1, 0, 0], Math.sign(whole[3]));
  return { axis, angle: 2 * Math.atan2(lengthOf(whole), w), doubt };
}

/** An upper bound on the length of m × p, where p is within `extent` of the origin on each axis. */
function reachUnder(m: Columns, extent: Vector): number {
  const terms = m.flatMap((a, i) => m.map((b, j) => Math.abs(dot(a, b)) * extent[i] * extent[j]));
  return Math.sqrt(terms.reduce((sum, term) => sum + term));
}

/**
 * The poses between two, and on each of the world's axes how far a point within `extent` of the origin may stray from the
 * hull of all its places. Null if the body only moves.
 */
export function wayBetween(first: Affine, next: Affine, extent: Vector): { poses: Affine[]; stray: number[] } | null {
  const [start, end] = [first.columns, next.columns];
  if (start.flat().every((entry, k) => entry === end.flat()[k])) return null;
  if (lengthOf(extent) === Infinity) return { poses: [], stray: [Infinity, Infinity, Infinity] };
  const reaches = [start, end].map((m) => reachUnder(m, extent));
  const turn = turnBetween(start, end);
  if (!turn) return { poses: [], stray: Array(3).fill(ANY_TURN * (reaches[0] + reaches[1])) };

  const { axis, angle, doubt } = turn;
  const steps = Math.max(Math.ceil(angle / LARGEST_STEP), 1);
  const change = turned(end, axis, -angle).map((column, k) => combine(column, 1, start[k], -1));
  const poses = Array.from({ length: steps - 1 }, (_, step) => {
    const share = (step + 1) / steps;
    const stretched = start.map((column, k) => combine(column, 1, change[k], share));
    return {
      columns: turned(stretched, axis, share * angle),
      shift: combine(first.shift, 1 - share, next.shift, share),
    };
  });
  const [reach, stretch] = [Math.max(...reaches), reachUnder(change, extent)];
  // A curve leaves its chord by at most an eighth of its acceleration, which here lies across the axis.
  const bend = (angle * (angle * reach + 2 * stretch)) / (8 * steps ** 2);
  const slack = doubt * ((angle + doubt) * reach + stretch);
  return { poses, stray: axis.map((_, k) => bend * Math.hypot(axis[(k + 1) % 3], axis[(k + 2) % 3]) + slack) };
}
