// Checks a pyramid's inputs, and works out what its kernels know of them.
import { DepthView, MOST_LEVELS } from '../../shaders/occlusion/pyramid.wgsl';
import { checkInteger, checkWithin, describe } from '../arguments/values.js';
import { checkFrustum } from '../frustum/frustum.js';
import { pixelsOf } from '../frustum/viewport.js';
import { frameOf } from '../math/parallelepiped.js';
import { xyz } from '../math/vector.js';
import type { DepthPyramidInputs, DepthPyramidOptions } from './types.js';

const TEXTURE_BINDING = 4;

/** How much nearer each format may store a depth than it is, besides float32's rounding. */
const DEPTH_STEPS: Record<string, number> = {
  depth16unorm: 2 ** -15,
  depth24plus: 2 ** -23,
  'depth24plus-stencil8': 2 ** -23,
  depth32float: 1e-30,
  'depth32float-stencil8': 1e-30,
};
/** In pixels: how far a rasteriser may move a vertex, and how far into the next pixel a point may then reach a sample. */
const [SNAPPING, POINT_REACH] = [1 / 16, 3 / 8];

/** SwiftShader takes a sample's depth at its mirror image within the pixel, up to this far off. */
const MIRRORED_SAMPLE = 3 / 4;

export interface Level {
  first: number;
  width: number;
  height: number;
}

export function levelsOver(width: number, height: number): Level[] {
  const levels = [{ first: 0, width, height }];
  // Even a single pixel gets the levels of one reduction, whose kernel marks the pyramid as built.
  while (levels.length < MOST_LEVELS && (levels.length < 5 || Math.max(width, height) > 2 ** levels.length)) {
    const below = levels[levels.length - 1];
    levels.push({
      first: below.first + below.width * below.height,
      width: Math.ceil(below.width / 2),
      height: Math.ceil(below.height / 2),
    });
  }
  return levels;
}

function checkTexture(depth: GPUTexture): void {
  if (typeof depth?.createView !== 'function')
    throw new TypeError(`depth is ${describe(depth)}; pass the GPUTexture itself.`);
  if (!(depth.format in DEPTH_STEPS)) {
    throw new TypeError(
      `depth has the format ${describe(depth.format)}; pass a depth texture, such as 'depth32float'.`,
    );
  }
  if (!(depth.usage & TEXTURE_BINDING))
    throw new TypeError('depth lacks a usage; create it with GPUTextureUsage.TEXTURE_BINDING.');
}

export function describeDepth(
  inputs: DepthPyramidInputs,
  { maxWidth, maxHeight }: DepthPyramidOptions,
  onSoftware: boolean,
) {
  const { depth, viewport } = inputs;
  checkTexture(depth);
  const { clip } = checkFrustum('view', inputs.view);
  const layer = checkInteger(
    'layer',
    inputs.layer ?? (depth.depthOrArrayLayers > 1 ? undefined : 0),
    0,
    depth.depthOrArrayLayers - 1,
  );
  const { left, upper, width, height, scale, offset, sign, farthest, fractional } = pixelsOf(clip, depth, viewport);
  const what = viewport ? 'viewport' : 'depth';
  const levels = levelsOver(
    checkWithin(`${what}.width`, width, 'maxWidth', maxWidth),
    checkWithin(`${what}.height`, height, 'maxHeight', maxHeight),
  );

  const words = new Uint32Array(DepthView.words);
  const floats = new Float32Array(words.buffer);
  // Scaling by a power of two changes no digit, and keeps the kernel's products from overflowing.
  const shrink = 2 ** -Math.ceil(Math.log2(Math.max(...clip.rows.flat().map(Math.abs))));
  for (const [row, values] of clip.rows.entries()) {
    for (const [column, value] of values.entries()) floats[DepthView.at.toClip + 4 * column + row] = value * shrink;
  }
  const across = clip.rows.slice(0, 2).map((row) => xyz(row));
  for (const [k, axis] of frameOf([...across, [0, 0, 0]]).entries()) floats.set(axis, DepthView.at.axes + 4 * k);
  // Devices differ in how they round a viewport that ends within a pixel.
  const sideways = SNAPPING + (depth.sampleCount > 1 ? POINT_REACH : 0) + (fractional ? 1 : 0);
  floats.set(scale, DepthView.at.scale);
  floats.set(offset, DepthView.at.offset);
  floats.set([sideways, sideways, DEPTH_STEPS[depth.format]], DepthView.at.reach);
  floats[DepthView.at.overshoot] = onSoftware && depth.sampleCount > 1 ? MIRRORED_SAMPLE : 0;
  words[DepthView.at.topLevel] = levels.length - 1;
  for (const [k, level] of levels.entries())
    words.set([level.first, level.width, level.height], DepthView.at.levels + 4 * k);
  return {
    words,
    levels,
    rows: clip.rows,
    reading: { left, upper, layer, sign, farthest: farthest + DEPTH_STEPS[depth.format] },
  };
}
