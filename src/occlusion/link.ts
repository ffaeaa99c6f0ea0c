// Where cullers and depth pyramids meet. The occlusion kernel is for a culler's kind, but only an app that makes a pyramid
// should have to download it. So pyramids bring the code, and whichever of the two is made later compiles it.

import type { Frustum } from '../frustum/frustum.js';
import type { Commands } from '../gpu/commands.js';
import type { BufferArgument, ItemCount, SpanArgument } from '../gpu/kernel-types.js';
import type { TuningTable } from '../gpu/tuning.js';
import type { Kind } from '../kinds/kinds.js';
import type { DepthPyramid } from './types.js';

export interface CullerVariant {
  kind: Kind;
  tuning: TuningTable;
}

/** One view's marks, in an encode of a culler. */
export interface MarkedView {
  link: Link;
  variant: CullerVariant;
  /** The depth must be newer than this many of the device's `pyramidEncodes`. */
  since: number;
  view: number;
  frustum: Frustum;
  objectCount: ItemCount;
  volumes: SpanArgument;
  marks: BufferArgument;
  sums: BufferArgument;
}

export type UnmarkHidden = (commands: Commands, marked: MarkedView) => void;

interface Link {
  variants: Map<string, CullerVariant>;
  compile?(variant: CullerVariant): Promise<void>;
  pyramidEncodes: number;
}

const links = /* @__PURE__ */ new WeakMap<GPUDevice, Link>();
export const pyramidStages = /* @__PURE__ */ new WeakMap<DepthPyramid, UnmarkHidden>();

export function linkOn(device: GPUDevice): Link {
  const link = links.get(device) ?? { variants: new Map(), pyramidEncodes: 0 };
  links.set(device, link);
  return link;
}
