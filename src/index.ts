// vertices ─ fit ─▶ local volumes ─ transform ─▶ world volumes ─┬─ pairs ─▶ pair list
//                                                               └─ cull ──▶ id lists, draw arguments

// One call: arrays in, arrays out.
export { computeMoments, fitBounds } from './fit/one-call.js';
export { transformBounds } from './transform/one-call.js';
export { findPairs } from './pairs/one-call.js';
export { classify, cull } from './cull/one-call.js';
export type { CullOptions, FitOptions, PairOptions, TransformOptions } from './core/arguments.js';

// Passes: the caller's device, encoder and buffers.
export { createFitter, type Fitter, type FitterInputs, type FitterOptions } from './fit/fitter.js';
export type { MeshRange, PositionFormat } from './fit/vertex-source.js';
export {
  createTransformer,
  type Transformer,
  type TransformerInputs,
  type TransformerOptions,
} from './transform/transformer.js';
export { createPairFinder } from './pairs/finder.js';
export type {
  PairFinder,
  PairFinderInputs,
  PairFinderOptions,
  PairFinderResults,
  StaticInputs,
} from './pairs/types.js';
export { type Culler, type CullerInputs, type CullerOptions, type CullerResults, createCuller } from './cull/culler.js';
export {
  createDrawCuller,
  type DrawCuller,
  type DrawCullerInputs,
  type DrawCullerOptions,
  type DrawCullerResults,
} from './cull/draw-culler.js';
export type { Draw } from './cull/draw-table.js';

// What the passes share.
export type { Count } from './gpu/count.js';
export type { Pass, PassOptions } from './gpu/pass.js';
export type { Span, VolumeSpan } from './gpu/span.js';
export type { Status } from './gpu/status.js';
export { isSoftwareAdapter, type Tuning } from './gpu/tuning.js';
export type { VolumeResults } from './gpu/volume-output.js';

// Volumes, views and errors.
export { floatsPerVolume, type Kind, type Volumes } from './core/kinds.js';
export { type Frustum, type FrustumOptions, frustumFromMatrix } from './core/frustum.js';
export { FREE_SLOT, StatusFlag } from './core/constants.js';
export { CapacityError, DeviceLostError } from './core/errors.js';
