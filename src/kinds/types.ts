// What each kind must supply. Its WGSL side is listed in shaders/kinds/common.wgsl.
import type { Affine } from '../math/affine.js';
import type { Crossing } from '../math/crossing.js';
import type { Vector } from '../math/vector.js';

/** The numbers of one volume, in its kind's layout. */
export type Volume = ArrayLike<number>;

export type FitMethod = 'tight' | 'pca';

/** What the GPU passes must know of a kind. */
export interface KindInfo {
  floats: number;
  /** Ends the names of the WGSL functions for its layout. */
  name: string;
  /** Ends the names of the WGSL functions for its geometry, which several kinds may share. */
  shape: string;
  /** Whether two volumes overlap just when their AABBs do. */
  isItsBounds: boolean;
  /** Whether it has axes of its own, along which a tree may be turned. */
  hasAxes: boolean;
  /** What the fitter gathers from the vertices, if it can fit this kind. */
  fittedFrom?: 'axis slabs' | 'all slabs' | 'sphere search' | 'box search';
}

/** A kind's part of the CPU reference, in float64. Except for `stateOf`, these take solid volumes. */
export interface KindReference {
  /** The directions of its slabs, or of its AABB's if it has none. */
  directions: number[][];
  empty(): number[];
  /** For numbers without a NaN. */
  stateOf(numbers: number[]): 'solid' | 'empty' | 'invalid';
  /** Its AABB, as min xyz and max xyz. */
  boundsOf(volume: Volume): number[];
  /** The largest dot(direction, p) over the volume, plus `rounding` times the terms summed. */
  support(volume: Volume, direction: Vector, rounding: number): number;
  /** Whether it shares a point with the region in front of all the planes. */
  touchesRegion(volume: Volume, planes: readonly Vector[]): boolean;
  /** How far a point is from it. */
  distanceTo(volume: Volume, point: Vector): number;
  /** Where the line origin + t * direction enters and leaves it, or a shell of `padding` around it. */
  crossing(volume: Volume, origin: Vector, direction: Vector, padding: number): Crossing;
  fit?(points: readonly Vector[], method: FitMethod): number[];
  transform(volume: Volume, affine: Affine): number[];
  /** A volume that holds both. Kinds that can be fitted have it. */
  enclose?(a: Volume, b: Volume): number[];
  /** Likewise, a volume that holds what `enclose` gave, moved by up to so much on each axis. */
  grow?(volume: Volume, by: Vector): number[];
}
