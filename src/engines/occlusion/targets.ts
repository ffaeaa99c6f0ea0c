// Where occluders are drawn. Cameras whose passes have one size and format share a target, which goes with the last of them.
import type { PassBuilder } from '../../gpu/pass.js';
import { levelsOver } from '../../occlusion/depth-view.js';
import { HEADER_BYTES, texelBytes } from '../../occlusion/levels.js';

export interface TargetShape {
  width: number;
  height: number;
  sampleCount: number;
  format: GPUTextureFormat;
}

export interface Target {
  key: string;
  texture: GPUTexture;
  view: GPUTextureView;
  pyramid: GPUBuffer;
  users: number;
}

export const pyramidBytesFor = ({ width, height }: TargetShape) => HEADER_BYTES + texelBytes(levelsOver(width, height));
export const keyOf = ({ width, height, sampleCount, format }: TargetShape) =>
  `${width} ${height} ${sampleCount} ${format}`;

export function createTargets({ device, memory, label }: PassBuilder) {
  const targets = new Map<string, Target>();

  function make(shape: TargetShape): Target {
    const { width, height, sampleCount, format } = shape;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
    const texture = device.createTexture({ label, size: [width, height], sampleCount, format, usage });
    const pyramid = memory.storage('pyramid', pyramidBytesFor(shape));
    return { key: keyOf(shape), texture, view: texture.createView(), pyramid, users: 0 };
  }

  return {
    take(shape: TargetShape): Target {
      const target = targets.get(keyOf(shape)) ?? make(shape);
      targets.set(target.key, target);
      target.users++;
      return target;
    },

    /** No command that uses it may await its submit. */
    giveBack(target: Target): void {
      if (--target.users > 0) return;
      targets.delete(target.key);
      target.texture.destroy();
      memory.free(target.pyramid);
    },
  };
}
