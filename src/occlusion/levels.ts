// Builds a pyramid's levels from a depth texture.
import { DepthView, Pyramid } from '../../shaders/occlusion/pyramid.wgsl';
import readDepthSource from '../../shaders/occlusion/read-depth.kernel.wgsl';
import reduceSource from '../../shaders/occlusion/reduce.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { BufferArgument } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { describeDepth, Level } from './depth-view.js';

export const HEADER_BYTES = 4 * Pyramid.at.texels;
/** The levels that each dispatch adds. */
const LEVELS_AT_ONCE = 3;

export type Build = ReturnType<typeof describeDepth> & {
  texture: 'plain' | 'multisampled' | 'layered' | 'cube';
  bound: GPUTextureView | null;
  /** For a cube. */
  sampler?: GPUSampler;
};

const texelsIn = ({ width, height }: Level) => width * height;

/** The bytes of all the texels, which follow the header. */
export function texelBytes(levels: Level[]): number {
  const top = levels[levels.length - 1];
  return 4 * (top.first + texelsIn(top));
}

/** For a dry run. */
export function blankBuild(levels: Level[], texture: Build['texture']): Build {
  const reading = { left: 0, upper: 0, layer: 0, sign: 1, farthest: 0 };
  return { words: new Uint32Array(DepthView.words), rows: [], levels, reading, texture, bound: null };
}

/** Returns the pyramid's `DepthView`, for later kernels of the same encode. */
export function buildLevels(
  pass: PassBuilder,
  commands: Commands,
  { words, levels, reading, texture, bound, sampler }: Build,
  pyramid: BufferArgument,
  serial: number,
): GPUBufferBinding {
  const depthView = commands.upload(words);
  const textures = { plain: bound, multisampled: bound, layered: bound, cube: bound, nearest: sampler ?? null };
  commands.run(pass.kernel(readDepthSource, { TEXTURE: texture }), texelsIn(levels[LEVELS_AT_ONCE]), {
    ...reading,
    top: LEVELS_AT_ONCE,
    depthView,
    pyramid,
    ...textures,
  });
  for (let below = LEVELS_AT_ONCE; below < levels.length - 1; below += LEVELS_AT_ONCE) {
    const top = Math.min(below + LEVELS_AT_ONCE, levels.length - 1);
    commands.run(pass.kernel(reduceSource, {}), texelsIn(levels[top]), { below, top, serial, depthView, pyramid });
  }
  return depthView;
}
