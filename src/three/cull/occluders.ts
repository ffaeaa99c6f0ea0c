// Follows a render pass's draws, to find those that hide what lies behind them, and those that could be left out if hidden.
import type { Camera, WebGPURenderer } from 'three/webgpu';
import type { DepthPass } from '../../engines/occlusion.js';
import { type DrawCall, insidesOf, type RenderContext } from '../backend.js';
import { freshState, type Hooks, type IndirectDraw } from './hooks.js';
import { depthFormatOf, depthOnlyOf, type Pipeline, pipelineOf } from './pipelines.js';

/** What a pipeline does with depth. */
interface DepthUse {
  /** Where it is behind the stored depth, it has no effect at all. */
  isTested: boolean;
  /** Where it is in front, it replaces both colour and depth. */
  isSolid: boolean;
  /** What was drawn before it may show, or have had an effect, whatever is drawn afterwards. */
  keepsEarlier: boolean;
  /** It may move the stored depth away from the eye. */
  deepens: boolean;
}

export interface Role {
  /** Whether a draw hides what is behind it. */
  occludes: boolean;
  /** Whether its instances may be left out where they are hidden. */
  mayHide: boolean;
}

const ALL_CHANNELS = 15;
const COMMANDS = [
  'setPipeline',
  'setBindGroup',
  'setIndexBuffer',
  'setVertexBuffer',
  'draw',
  'drawIndexed',
  'drawIndirect',
  'drawIndexedIndirect',
] as const;
const depthUses = /* @__PURE__ */ new WeakMap<Pipeline, DepthUse>();

function depthUseOf({ descriptor }: Pipeline, fragmentShader: string, reversed: boolean): DepthUse {
  const {
    depthCompare = 'always',
    depthWriteEnabled,
    stencilFront,
    depthBias,
    depthBiasSlopeScale,
  } = descriptor.depthStencil ?? {};
  const keepsNearest = depthCompare.startsWith(reversed ? 'greater' : 'less');
  const usesStencil = stencilFront?.compare !== undefined;
  const overwrites = [...(descriptor.fragment?.targets ?? [])].every(
    (target) => !target?.blend && target?.writeMask === ALL_CHANNELS,
  );
  const hasTrueDepth = !depthBias && !depthBiasSlopeScale && !fragmentShader.includes('frag_depth');
  const hasHoles = /\bdiscard\b|sample_mask/.test(fragmentShader) || descriptor.multisample?.alphaToCoverageEnabled;
  const isTested = keepsNearest && hasTrueDepth && !usesStencil && descriptor.primitive?.topology === 'triangle-list';
  const deepens = Boolean(depthWriteEnabled) && !keepsNearest;
  return {
    isTested,
    isSolid: isTested && Boolean(depthWriteEnabled) && overwrites && !hasHoles,
    keepsEarlier: usesStencil || deepens || (Boolean(depthWriteEnabled) && !overwrites),
    deepens,
  };
}

function viewportOf(context: RenderContext): DepthPass['viewport'] {
  if (!context.viewport) return { x: 0, y: 0, width: context.width, height: context.height, minDepth: 0, maxDepth: 1 };
  // Its width and height are getters, which a spread would miss.
  const { x, y, width, height, minDepth, maxDepth } = context.viewportValue;
  return { x, y, width, height, minDepth, maxDepth };
}

/** For one render pass. */
export function createOccluders(renderer: WebGPURenderer, hooks: Hooks, camera: Camera) {
  const { device } = insidesOf(renderer).backend;
  const reversed = Boolean(renderer.reversedDepthBuffer);
  // The occluders' pass does not exist yet, so their commands are noted, to be replayed in it.
  const commands: [name: (typeof COMMANDS)[number], args: unknown[]][] = [];
  const recorder = Object.fromEntries(
    COMMANDS.map((name) => [name, (...args: unknown[]) => commands.push([name, args])]),
  ) as unknown as GPURenderPassEncoder;
  let lastOccluder: Pipeline | undefined;
  /** The encoder of the first draw that mattered. three.js starts another whenever it copies the picture so far. */
  let firstPass: GPURenderPassEncoder | undefined;
  /** Cleared by a draw after which a solid surface may no longer hide what came before. */
  let acceptsOccluders = true;
  /** Cleared by a draw that may move the depth away, after which a hidden instance could show again. */
  let acceptsHiding = true;

  return {
    /** Must see every draw of the pass, in order. */
    roleOf(call: DrawCall): Role {
      const { draw, pass } = call;
      // A bundle's draws are not seen again when it is replayed.
      if (!(pass instanceof GPURenderPassEncoder)) return { occludes: false, mayHide: false };
      const pipeline = pipelineOf(call);
      const use = depthUses.get(pipeline) ?? depthUseOf(pipeline, draw.getNodeBuilderState().fragmentShader, reversed);
      depthUses.set(pipeline, use);
      const isQueried = Reflect.get(draw.object, 'occlusionTest') === true;
      if (use.isTested) firstPass ??= pass;
      if (firstPass && (use.keepsEarlier || isQueried || pass !== firstPass)) acceptsOccluders = false;
      if (firstPass && use.deepens) acceptsHiding = false;
      return { occludes: acceptsOccluders && use.isSolid, mayHide: acceptsHiding && use.isTested && !isQueried };
    },

    addWhole(call: DrawCall): void {
      lastOccluder = pipelineOf(call);
      hooks.drawAgain(call, depthOnlyOf(device, lastOccluder), recorder);
    },

    addCulled(call: DrawCall, indirect: IndirectDraw, pipeline: Pipeline): void {
      lastOccluder = pipeline;
      hooks.drawIndirect(call, { ...indirect, pipeline: depthOnlyOf(device, pipeline) }, recorder, freshState());
    },

    /** Undefined if nothing can hide anything. */
    depthPass(context: RenderContext): DepthPass | undefined {
      const { width, height } = context;
      const viewport = viewportOf(context);
      const across = Math.min(viewport.x + viewport.width, width) - Math.max(viewport.x, 0);
      const down = Math.min(viewport.y + viewport.height, height) - Math.max(viewport.y, 0);
      if (!lastOccluder || across <= 0 || down <= 0) return undefined;
      return {
        camera,
        width,
        height,
        viewport,
        reversed,
        format: depthFormatOf(lastOccluder),
        sampleCount: lastOccluder.descriptor.multisample?.count ?? 1,
        draw(pass) {
          for (const [name, args] of commands) Reflect.apply(pass[name], pass, args);
        },
      };
    },
  };
}
