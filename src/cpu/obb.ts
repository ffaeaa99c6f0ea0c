import { mat3d, quatd, vec3d } from 'wgpu-matrix';
import { roundUpToFloat32 } from '../core/float32.js';
import { combine, dot, type Vector } from '../core/vector.js';
import { frameOf, reachAlong } from './parallelepiped.js';
import { halfAxesOf, type Volume, WORLD_AXES, xyz } from './volume.js';

/** A box as physics engines take it. The quaternion is x, y, z, w. */
export interface BoxPose {
  center: ArrayLike<number>;
  halfExtents: ArrayLike<number>;
  quaternion: ArrayLike<number>;
}

/** The eight corners, as 24 numbers. Bit k of a corner's index picks the sign of half-axis k. */
export function obbCorners(obb: Volume): number[] {
  return Array.from({ length: 8 }, (_, index) =>
    halfAxesOf(obb).reduce((corner, axis, k) => combine(corner, 1, axis, (index >> k) & 1 ? 1 : -1), xyz(obb)),
  ).flat();
}

/** An OBB's centre, half-extents and rotation. A mirrored or flat box converts as it is; a sheared one is enclosed. */
export function obbToPose(obb: Volume): { [Part in keyof BoxPose]: number[] } {
  const frame = frameOf(halfAxesOf(obb));
  const quaternion = quatd.normalize(quatd.fromMat(mat3d.create(...frame.flat())));
  return {
    center: xyz(obb),
    halfExtents: frame.map((axis) => reachAlong(halfAxesOf(obb), axis)),
    quaternion: [...quaternion],
  };
}

/** The 12 numbers of an OBB. The quaternion need not be a unit one; a zero one means no rotation. */
export function obbFromPose({ center, halfExtents, quaternion }: BoxPose): number[] {
  const rotation = quatd.normalize(Array.from(quaternion));
  if (quatd.length(rotation) === 0) quatd.identity(rotation);
  const halfAxes = WORLD_AXES.map((axis, k) => [...vec3d.transformQuat(combine(axis, halfExtents[k]), rotation)]);
  return [...xyz(center), ...halfAxes.flat()];
}

/** A box along orthonormal axes that holds the points even after it has been rounded to float32. */
export function encloseAlong(frame: readonly Vector[], points: readonly Vector[]): number[] {
  const about = (centre: Vector) =>
    frame.map((axis) => {
      let [lo, hi] = [Infinity, -Infinity];
      for (const point of points) {
        const height = dot(combine(point, 1, centre, -1), axis);
        [lo, hi] = [Math.min(lo, height), Math.max(hi, height)];
      }
      return { middle: (lo + hi) / 2, half: Math.max(hi, -lo) };
    });
  const centre = about(points[0])
    .reduce<number[]>((sum, { middle }, k) => combine(sum, 1, frame[k], middle), xyz(points[0]))
    .map(Math.fround);
  const halves = about(centre).map(({ half }) => half);
  // Rounding one half-axis tilts the faces of the others, by up to half a unit in the last place of each number.
  const magnitudes = frame.map((axis) => xyz(axis).map(Math.abs));
  const shifts = magnitudes.reduce((sum, axis, k) => combine(sum, 1, axis, halves[k] * 2 ** -22), [0, 0, 0]);
  const subnormal = halves.some((half) => half > 0) ? 2 ** -120 : 0;
  return [
    ...centre,
    ...frame.flatMap((axis, k) => combine(axis, roundUpToFloat32(halves[k] + dot(shifts, magnitudes[k]) + subnormal))),
  ];
}
