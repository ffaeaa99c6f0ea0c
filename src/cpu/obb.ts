import { mat3d, quatd, vec3d } from 'wgpu-matrix';
import { describe } from '../arguments/values.js';
import type { Volume } from '../kinds/types.js';
import { cornersOfBox, frameOf, halfAxesOf, reachAlong } from '../math/parallelepiped.js';
import { combine, WORLD_AXES, xyz } from '../math/vector.js';

/** A box as physics engines take it. The quaternion is x, y, z, w. */
export interface BoxPose {
  center: ArrayLike<number>;
  halfExtents: ArrayLike<number>;
  quaternion: ArrayLike<number>;
}

/** The eight corners, as 24 numbers. Bit k of a corner's index picks the sign of half-axis k. */
export function obbCorners(obb: Volume): number[] {
  return cornersOfBox(obb, halfAxesOf(obb)).flat();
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
  for (const [name, part] of Object.entries({ center, halfExtents, quaternion })) {
    const length = name === 'quaternion' ? 4 : 3;
    if (!(part?.length >= length))
      throw new TypeError(`${name} is ${describe(part)}; pass an array of ${length} numbers.`);
  }
  const rotation = quatd.normalize(Array.from(quaternion));
  if (quatd.length(rotation) === 0) quatd.identity(rotation);
  const halfAxes = WORLD_AXES.map((axis, k) => [...vec3d.transformQuat(combine(axis, halfExtents[k]), rotation)]);
  return [...xyz(center), ...halfAxes.flat()];
}
