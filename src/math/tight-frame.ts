import { quatd, vec3d } from 'wgpu-matrix';
import { combine, dot, type Vector, WORLD_AXES } from './vector.js';

type Frame = readonly Vector[];

const STARTS = 300;
const FINALISTS = 12;
const MAX_ROUNDS = 8;

/**
 * The axes of a near-smallest box. It searches on a few extreme points, measures the winner on all of them,
 * adds those that stick out, and goes again. The covariance frame and the world's axes are the ones to beat.
 */
export function tightFrame(mesh: readonly Vector[], covarianceFrame: Frame): Frame {
  const points = mesh.map((point) => combine(point, 1, mesh[0], -1));
  // Thinner than this counts as flat, so that a flat mesh is judged by its area.
  const thinnest = 1e-7 * Math.max(...extentsOf(points, WORLD_AXES, 0));
  const volumeOf = (some: readonly Vector[], frame: Frame) => extentsOf(some, frame, thinnest).reduce((a, b) => a * b);
  const leastOf = (some: readonly Vector[], frames: Frame[], count: number) =>
    frames
      .map((frame) => ({ frame, volume: volumeOf(some, frame) }))
      .sort((a, b) => a.volume - b.volume)
      .slice(0, count)
      .map(({ frame }) => frame);
  if (thinnest === 0) return WORLD_AXES;

  const measured: Frame[] = [WORLD_AXES, covarianceFrame];
  const extremes = new Set<Vector>();
  let finalists = Array.from({ length: STARTS }, (_, k) => turned(covarianceFrame, combine(spreadPoint(k + 1), 0.42)));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    for (const point of extremePoints(points, measured[round + 1], thinnest, 0.7 / 2 ** round)) extremes.add(point);
    const few = [...extremes];
    finalists = leastOf(few, [...finalists, ...measured], FINALISTS).map((frame, k) =>
      refine(few, frame, thinnest, 1000 * (k + round)),
    );
    const [winner] = leastOf(few, finalists, 1);
    measured.push(winner);
    if (volumeOf(points, winner) <= 1.0002 * volumeOf(few, winner)) break;
  }
  return leastOf(points, measured, 1)[0];
}

function extentsOf(points: readonly Vector[], frame: Frame, thinnest: number): number[] {
  return frame.map((axis) => {
    let [lo, hi] = [Infinity, -Infinity];
    for (const point of points) {
      lo = Math.min(lo, dot(point, axis));
      hi = Math.max(hi, dot(point, axis));
    }
    return Math.max(hi - lo, thinnest);
  });
}

/** The extreme points along each axis both ways, and along directions tilted from it in proportion to the box. */
function extremePoints(points: readonly Vector[], frame: Frame, thinnest: number, tilt: number): Vector[] {
  const scaled = extentsOf(points, frame, thinnest).map((extent, k) => combine(frame[k], 1 / extent));
  const slopes = [-tilt, 0, tilt];
  const directions = [0, 1, 2].flatMap((k) =>
    slopes.flatMap((u) =>
      slopes.map((v) => combine(combine(scaled[k], 1, scaled[(k + 1) % 3], u), 1, scaled[(k + 2) % 3], v)),
    ),
  );
  return directions.flatMap((d) =>
    [1, -1].map((way) => points.reduce((far, p) => (way * dot(p, d) > way * dot(far, d) ? p : far))),
  );
}

/** Random turns that grow on success and shrink on failure, scaled to the box's proportions. */
function refine(points: readonly Vector[], start: Frame, thinnest: number, seed: number): Frame {
  let [frame, extents] = [start, extentsOf(points, start, thinnest)];
  for (let trial = 1, step = 0.1; trial < 1000 && step > 1e-5; trial++) {
    const turn = spreadPoint(seed + trial).map((amount, k) => {
      const [a, b] = [extents[(k + 1) % 3], extents[(k + 2) % 3]];
      return (amount * step * Math.min(a, b)) / Math.max(a, b);
    });
    const tried = turned(frame, turn);
    const found = extentsOf(points, tried, thinnest);
    const better = found[0] * found[1] * found[2] < extents[0] * extents[1] * extents[2];
    if (better) [frame, extents] = [tried, found];
    step = Math.min(step * (better ? 1.6 : 0.94), 1);
  }
  return frame;
}

/** Turns a frame about its own axes, by about twice `amounts`. */
function turned(frame: Frame, amounts: Vector): Frame {
  const axis = frame.reduce<number[]>((sum, own, k) => combine(sum, 1, own, amounts[k]), [0, 0, 0]);
  const rotation = quatd.normalize([...axis, 1]);
  return frame.map((own) => vec3d.transformQuat(own as number[], rotation, [0, 0, 0]));
}

/** Evenly spread points in the cube from -1 to 1: the R3 sequence of Roberts (2018). */
function spreadPoint(index: number): number[] {
  return [1, 2, 3].map((power) => 2 * ((0.5 + index / 1.2207440846057596 ** power) % 1) - 1);
}
