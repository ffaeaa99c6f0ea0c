import type { Pass, PassOptions } from '../gpu/pass.js';
import type { EncodeOptions } from '../gpu/recorder.js';
import type { Kind } from '../kinds/kinds.js';
import type { SetInputs } from './object-set.js';

export interface TreeOptions extends PassOptions {
  kind: Kind;
  maxObjects: number;
}

export interface TreeInputs extends EncodeOptions, SetInputs {}

/** A tree over a set of volumes, for any number of queries and pair finders. */
export interface Tree extends Pass {
  readonly kind: Kind;
  /** The whole tree, to bind as `tree: array<vec4u>` for the walks of `treeWgsl`. What it holds is not public. */
  readonly binding: { buffer: GPUBuffer };
  /** Builds the tree. It keeps a copy of all its inputs, and stands until the next encode. */
  encode(encoder: GPUCommandEncoder, inputs: TreeInputs): void;
  /** Says how many volumes were invalid, and so left out. */
  read(): Promise<{ invalid: number }>;
}
