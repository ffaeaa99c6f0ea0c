import type { Pipeline } from '../pipeline.js';

/** What a pipeline does with depth. */
export interface DepthUse {
  /** Whether the nearest depth is the greatest. Null if it tests for neither. */
  reversed: boolean | null;
  writes: boolean;
  /** Where it is behind the stored depth, it has no effect at all. */
  isTested: boolean;
  /** Where it is in front, it replaces both colour and depth. */
  isSolid: boolean;
  /** What was drawn before it may show, or have had an effect, whatever is drawn afterwards. */
  keepsEarlier: boolean;
}

const ALL_CHANNELS = 15;
export const STORES = /var<\s*storage\s*,\s*read_write\s*>|\btextureStore\b/;

const depthUses = /* @__PURE__ */ new WeakMap<Pipeline, DepthUse>();

function isIdle({
  compare = 'always',
  failOp = 'keep',
  depthFailOp = 'keep',
  passOp = 'keep',
}: GPUStencilFaceState = {}) {
  return compare === 'always' && [failOp, depthFailOp, passOp].every((operation) => operation === 'keep');
}

function describe({ descriptor, fragmentCode }: Pipeline): DepthUse {
  const { depthStencil, primitive = {}, fragment, multisample } = descriptor;
  const {
    depthCompare = 'always',
    depthWriteEnabled: writes = false,
    depthBias,
    depthBiasSlopeScale,
  } = depthStencil ?? {};
  const reversed = depthCompare.startsWith('greater') || (depthCompare.startsWith('less') ? false : null);
  const hasEffects =
    !isIdle(depthStencil?.stencilFront) || !isIdle(depthStencil?.stencilBack) || STORES.test(fragmentCode);
  const overwrites = [...(fragment?.targets ?? [])].every(
    (target) => !target?.blend && (target?.writeMask ?? ALL_CHANNELS) === ALL_CHANNELS,
  );
  const hasTrueDepth =
    !depthBias && !depthBiasSlopeScale && !primitive.unclippedDepth && !fragmentCode.includes('frag_depth');
  const hasHoles =
    /\bdiscard\b|sample_mask/.test(fragmentCode) ||
    multisample?.alphaToCoverageEnabled ||
    ~(multisample?.mask ?? -1) !== 0;
  const isTested =
    reversed !== null && hasTrueDepth && !hasEffects && (primitive.topology ?? 'triangle-list') === 'triangle-list';
  return {
    reversed,
    writes,
    isTested,
    isSolid: isTested && writes && overwrites && !hasHoles,
    keepsEarlier: hasEffects || (writes && !overwrites),
  };
}

export function depthUseOf(pipeline: Pipeline): DepthUse {
  const use = depthUses.get(pipeline) ?? describe(pipeline);
  depthUses.set(pipeline, use);
  return use;
}
