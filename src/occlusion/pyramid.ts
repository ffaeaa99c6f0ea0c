import occludeSource from '../../shaders/occlusion/occlude.kernel.wgsl';
import { checkInteger } from '../arguments/values.js';
import type { FrustumData } from '../frustum/frustum.js';
import type { Commands } from '../gpu/commands.js';
import { compileAll } from '../gpu/kernel.js';
import { buildPass, type PassBuilder } from '../gpu/pass.js';
import { createPublicPass, type PassKeys } from '../gpu/public-pass.js';
import { checkFlags, nextSerial } from '../gpu/status.js';
import { isSoftwareAdapter } from '../gpu/tuning.js';
import { kindOptions } from '../kinds/kinds.js';
import { cross, dot, lengthOf } from '../math/vector.js';
import { createDepthBinder } from './depth-binder.js';
import { describeDepth, levelsOver } from './depth-view.js';
import { type Build, blankBuild, buildLevels, HEADER_BYTES, texelBytes } from './levels.js';
import { type CullerVariant, linkOn, type MarkedView, pyramidStages } from './link.js';
import type { DepthPyramid, DepthPyramidInputs, DepthPyramidOptions } from './types.js';

/** Two views count as one if their clip coordinates differ by less than this share of w, as with jitter. */
const JITTER = 0.05;
/** How far float32 matrices may disagree on one eye, as a share of its distance from the origin. */
const EYE_ROUNDING = 2 ** -20;

const KEYS: PassKeys<DepthPyramidOptions, DepthPyramidInputs> = {
  creator: 'createDepthPyramid()',
  options: { maxWidth: 'number', maxHeight: 'number' },
  inputs: { depth: 'object', view: 'object', viewport: 'object', layer: 'number' },
  hints: { reversedDepth: 'pass it to frustumFromMatrix().' },
};

/** A pass that turns a depth texture into what a culler needs to drop the objects behind it. */
export function createDepthPyramid(device: GPUDevice, options: DepthPyramidOptions): Promise<DepthPyramid> {
  return createPublicPass(device, options, KEYS, buildDepthPyramid);
}

async function buildDepthPyramid(device: GPUDevice, options: DepthPyramidOptions): Promise<DepthPyramid> {
  for (const name of ['maxWidth', 'maxHeight'] as const) checkInteger(name, options?.[name], 1, 2 ** 15);
  const { unmarkHidden, ...pyramid } = await buildPass(device, 'depth pyramid', options, (pass) =>
    assemble(pass, { ...options }),
  );
  pyramidStages.set(pyramid, unmarkHidden);
  return pyramid;
}

function occludeKernel({ kind, tuning }: CullerVariant) {
  const options = { ...kindOptions(kind), RUN: Math.min(tuning.itemRun, 32) };
  return { source: occludeSource, options, workgroup: tuning.busyWorkgroup };
}

function seesAllOf(rows: number[][], other: FrustumData): boolean {
  const largest = (row: number[]) => Math.max(...row.map(Math.abs));
  return [0, 1, 3].every(
    (k) => largest(rows[k].map((value, at) => value - other.clip.rows[k][at])) <= JITTER * largest(rows[3]),
  );
}

/** What is hidden from one place may show from another. An orthographic view's place is its direction. */
function sharesEyeWith(rows: number[][], { eye, clip }: FrustumData): boolean {
  const place = eye ?? cross(clip.rows[0], clip.rows[1]);
  return [0, 1, 3].every((k) => {
    const shift = eye ? rows[k][3] : 0;
    return (
      Math.abs(dot(rows[k], place) + shift) <= EYE_ROUNDING * (lengthOf(rows[k]) * lengthOf(place) + Math.abs(shift))
    );
  });
}

function assemble(pass: PassBuilder, options: DepthPyramidOptions) {
  const { device } = pass;
  const largest = levelsOver(options.maxWidth, options.maxHeight);
  const setting = `maxWidth ${options.maxWidth} with maxHeight ${options.maxHeight}`;
  const pyramid = pass.memory.storage('texels', HEADER_BYTES + texelBytes(largest), setting);
  const link = linkOn(device);
  link.compile = (variant) => compileAll(device, [occludeKernel(variant)])[0];
  pass.compiling.push(...[...link.variants.values()].map(link.compile));
  const onSoftware = isSoftwareAdapter(device.adapterInfo);
  const binder = createDepthBinder(device, pass.label);
  let last: Build | undefined;
  let [serial, encodedAt] = [0, 0];

  const record = pass.recorder(
    (commands, build: Build) => buildLevels(pass, commands, build, pyramid, nextSerial(serial)),
    binder.textures.map((texture) => blankBuild(largest, texture)),
  );

  function unmarkHidden(
    commands: Commands,
    { link: cullerLink, variant, since, frustum, ...marked }: MarkedView,
  ): void {
    pass.checkAlive();
    const name = `pyramids[${marked.view}]`;
    if (cullerLink !== link) throw new TypeError(`${name} belongs to another device; create it on the culler's.`);
    if (!last || encodedAt <= since) {
      throw new Error(`${name} has no depth of this frame; encode it first, and after any 'early' phase.`);
    }
    if (!sharesEyeWith(last.rows, frustum as FrustumData)) return;
    const kernel = occludeKernel(variant);
    const args = {
      ...marked,
      serial,
      seesAll: seesAllOf(last.rows, frustum as FrustumData),
      depthView: commands.upload(last.words),
      pyramid,
    };
    commands.run(kernel, marked.objectCount.threads(kernel.options.RUN), args);
  }

  function encode(encoder: GPUCommandEncoder, inputs: DepthPyramidInputs): void {
    const described = describeDepth(inputs ?? {}, options, onSoftware);
    const { depth, timestampWrites } = inputs;
    const build: Build = { ...described, ...binder.bind(depth) };
    record(encoder, { ...build, timestampWrites });
    last = build;
    serial = nextSerial(serial);
    encodedAt = ++link.pyramidEncodes;
  }

  function read() {
    const {
      levels,
      reading: { sign, farthest },
    } = last ?? blankBuild(largest, 'plain');
    const range = { buffer: pyramid, offset: HEADER_BYTES, size: texelBytes(levels) };
    return pass.read([range], async (status, take) => {
      checkFlags(pass.label, status);
      const depth = new Float32Array((await take(range)).buffer).map((nearness) =>
        Math.abs(Math.max(nearness, farthest) * sign),
      );
      return {
        levels: levels.map(({ first, width, height }) => ({
          width,
          height,
          depth: depth.subarray(first, first + width * height),
        })),
      };
    });
  }

  return { unmarkHidden, encode, read };
}
