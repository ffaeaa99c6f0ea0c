import { checkData, type NearMisses } from '../arguments/keys.js';
import { describe } from '../arguments/values.js';
import type { FrustumData } from './frustum.js';

/** The arguments of a render pass's `setViewport`. */
export interface Viewport {
  x: number;
  y: number;
  width: number;
  height: number;
  /** 0 and 1 by default. */
  minDepth?: number;
  maxDepth?: number;
}

const NEAR_MISSES: NearMisses = { minDepth: ['number', 'minZ'], maxDepth: ['number', 'maxZ'] };

interface Size {
  width: number;
  height: number;
}

/**
 * The pixels of a target that a viewport covers, and the `scale` and `offset` that take normalised device coordinates to
 * pixels among those, and to nearness: depth times the `sign` that makes it grow toward the eye.
 */
export function pixelsOf(clip: FrustumData['clip'], target: Size, viewport?: Viewport) {
  if (clip.reversed === undefined) {
    throw new TypeError(
      'view is orthographic, which does not show whether its depth is reversed. Pass frustumFromMatrix() ' +
        'reversedDepth: true if greater depths are nearer, or else reversedDepth: false.',
    );
  }
  if (viewport) checkData('viewport', viewport, NEAR_MISSES);
  const {
    x,
    y,
    width,
    height,
    minDepth = 0,
    maxDepth = 1,
  } = viewport ?? { x: 0, y: 0, width: target.width, height: target.height };
  for (const [name, value] of Object.entries({ x, y, width, height, minDepth, maxDepth })) {
    if (!Number.isFinite(value))
      throw new TypeError(`viewport.${name} is ${describe(value)}; pass { x, y, width, height } in pixels.`);
  }
  const [left, upper] = [x, y].map((start) => Math.max(Math.floor(start), 0));
  const covered = {
    width: Math.min(Math.ceil(x + width), target.width) - left,
    height: Math.min(Math.ceil(y + height), target.height) - upper,
  };
  if (
    Math.min(width, height, covered.width, covered.height) <= 0 ||
    !(0 <= minDepth && minDepth <= maxDepth && maxDepth <= 1)
  ) {
    throw new RangeError(
      `viewport must cover part of the ${target.width} × ${target.height} pixels, with depths from 0 to 1.`,
    );
  }
  const sign = clip.reversed ? 1 : -1;
  const depthScale = (maxDepth - minDepth) / (clip.depth === 'zero-to-one' ? 1 : 2);
  return {
    left,
    upper,
    ...covered,
    sign,
    farthest: clip.reversed ? minDepth : -maxDepth,
    scale: [width / 2, -height / 2, sign * depthScale],
    offset: [x + width / 2 - left, y + height / 2 - upper, sign * (maxDepth - depthScale)],
    fractional: ![x, y, width, height].every(Number.isInteger),
  };
}
