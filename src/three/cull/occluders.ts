// Follows a render pass's draws, to find those that hide what lies behind them, and those that could be left out if hidden.
import type { Camera, WebGPURenderer } from 'three/webgpu';
import type { DepthPass } from '../../engines/occlusion.js';
import { type DrawArguments, insidesOf, type RenderContext } from '../backend.js';
import { freshState, type Hooks, type IndirectDraw } from './hooks.js';
import { depthFormatOf, depthOnlyOf, type Pipeline, pipelineOf } from './pipelines.js';

/** What a pipeline does with depth. */
interface Manner {
  /** Where it is behind the stored depth, it has no effect at all. */
  isTested: boolean;
  /** Where it is in front, it replaces both colour and depth. */
  isSolid: boolean;
  /** What was drawn before it may show, or have had an effect, whatever is drawn afterwards. */
  preserves: boolean;
  /** It may move the stored depth away from the eye. */
  deepens: boolean;
}

export interface Role {
  occludes: boolean;
  mayHide: boolean;
}

export type Occluders = ReturnType<typeof createOccluders>;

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
const manners = /* @__PURE__ */ new WeakMap<Pipeline, Manner>();

function mannerOf({ descriptor }: Pipeline, fragmentShader: string, reversed: boolean): Manner {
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
    preserves: usesStencil || deepens || (Boolean(depthWriteEnabled) && !overwrites),
    deepens,
  };
}

/** For one render pass. */
export function createOccluders(renderer: WebGPURenderer, hooks: Hooks, camera: Camera) {
  const { device } = insidesOf(renderer).backend;
  const reversed = Boolean(renderer.reversedDepthBuffer);
  const commands: [name: (typeof COMMANDS)[number], args: unknown[]][] = [];
  const recorder = Object.fromEntries(
    COMMANDS.map((name) => [name, (...args: unknown[]) => commands.push([name, args])]),
  ) as unknown as GPURenderPassEncoder;
  let lastOccluder: Pipeline | undefined;
  /** The encoder of the first draw that mattered. three.js starts another whenever it copies the picture so far. */
  let firstPass: GPURenderPassEncoder | undefined;
  let takesOccluders = true;
  let depthStands = true;

  return {
    /** Must see every draw of the pass, in order. */
    roleOf(call: DrawArguments): Role {
      const [draw, , , , , , , pass] = call;
      if (!(pass instanceof GPURenderPassEncoder)) return { occludes: false, mayHide: false };
      const pipeline = pipelineOf(call);
      const manner = manners.get(pipeline) ?? mannerOf(pipeline, draw.getNodeBuilderState().fragmentShader, reversed);
      manners.set(pipeline, manner);
      const isQueried = Reflect.get(draw.object, 'occlusionTest') === true;
      if (manner.isTested) firstPass ??= pass;
      if (firstPass && (manner.preserves || isQueried || pass !== firstPass)) takesOccluders = false;
      if (firstPass && manner.deepens) depthStands = false;
      return { occludes: takesOccluders && manner.isSolid, mayHide: depthStands && manner.isTested && !isQueried };
    },

    addWhole(call: DrawArguments): void {
      lastOccluder = pipelineOf(call);
      hooks.drawAgain(call, depthOnlyOf(device, lastOccluder), recorder);
    },

    addCulled(call: DrawArguments, indirect: IndirectDraw, pipeline: Pipeline): void {
      lastOccluder = pipeline;
      hooks.drawIndirect(call, { ...indirect, pipeline: depthOnlyOf(device, pipeline) }, recorder, freshState());
    },

    /** Undefined if nothing can hide anything. */
    depthPass({ width, height, viewport: hasViewport, viewportValue: given }: RenderContext): DepthPass | undefined {
      const viewport = hasViewport
        ? {
            x: given.x,
            y: given.y,
            width: given.width,
            height: given.height,
            minDepth: given.minDepth,
            maxDepth: given.maxDepth,
          }
        : { x: 0, y: 0, width, height, minDepth: 0, maxDepth: 1 };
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
