// Numbers that the host and the shaders share.

/** The bits of a status's `flags`. */
export const StatusFlag = {
  /** An output was too small; `needed` says for how much. */
  OVERFLOW: 1,
  /** A count that the GPU wrote is over the pass's capacity. Only the capacity was processed. */
  BAD_COUNT: 2,
  /** A `boundsIndex`, `meshIndex`, `drawIndex` or vertex index is out of range. */
  BAD_INDEX: 4,
  /** There are more pairs than any buffer could hold, so `needed` is a lower bound. */
  STOPPED_EARLY: 8,
  /** An encode did not run, because `maxEncodes` later ones were recorded before its submit. */
  INPUTS_OVERWRITTEN: 16,
  /** `staticPairs` was too small; `staticNeeded` says for how much. */
  STATIC_OVERFLOW: 32,
  /** The commands of the last `setStatic`, or of a shared tree's last encode, had not run; or that tree's meshes have changed. */
  STATIC_MISSING: 64,
  /** A search was stopped, and its answer is incomplete, because it went over `maxWastedTests` or `maxVisits`. */
  OVER_BUDGET: 128,
  /** The search whose pairs a tracker was given had overflowed or failed. */
  BAD_INPUT: 256,
} as const;

/** As a `boundsIndex` or `drawIndex`, marks a slot that holds no object. */
export const FREE_SLOT = 0xffffffff;

/** As a world, puts an object or a query in all worlds. */
export const EVERY_WORLD = 0xffffffff;
/** Any other world is below this. */
export const MAX_WORLDS = 2 ** 20;

/** Added to an invalid index that belongs to a pass's second input. */
export const SECOND_SET = 0x80000000;

/** How far a matrix's last row may be from 0 0 0 1. An inverse computed in float32 is off by about 1e-7. */
export const AFFINE_TOLERANCE = 1e-4;

/** The largest finite float32. */
export const LARGEST_FLOAT = 3.4028234663852886e38;

/** Offsets of bindings are multiples of this on every device. */
export const BINDING_ALIGNMENT = 256;

export const MAX_CLIP_PLANES = 6;
export const MAX_PLANES = 12;
/** The most edges that a solid with MAX_PLANES faces can have. */
export const MAX_EDGES = 30;

/** What any shader may name as `$NAME`. The build fills these in. */
export const SHADER_CONSTANTS = /* @__PURE__ */ (() => ({
  ...StatusFlag,
  FREE_SLOT,
  EVERY_WORLD,
  MAX_WORLDS,
  SECOND_SET,
  AFFINE_TOLERANCE,
  MAX_PLANES,
  MAX_EDGES,
}))();
