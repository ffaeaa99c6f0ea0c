// Finds the draws of a render pass that hide what lies behind them, and those that could be left out if hidden.
import type { Viewport } from '../../frustum/viewport.js';
import type { Pipeline } from '../pipeline.js';
import type { RecordedPass } from '../recording/pass.js';
import type { DrawNote, NotedDraw, Viewer } from '../types.js';
import { depthUseOf } from './depth-use.js';

/** Draws in a row that test one way against one depth, which none of them moves away from the eye. */
export interface Stretch {
  draws: NotedDraw[];
  occluders: NotedDraw[];
  hideable: NotedDraw[];
  reversed: boolean;
  viewer: Viewer | null;
  /** Null if the pass has set none. */
  viewport: Required<Viewport> | null;
}

/** The commands that change nothing about which fragment wins. */
const HARMLESS = /^(setBlendConstant|setStencilReference|\w+Debug\w+|end|\w+OcclusionQuery)$/;

/** Those with both occluders and instances that they might hide. */
export function stretchesOf({ steps }: RecordedPass<DrawNote>): Stretch[] {
  const stretches: Stretch[] = [];
  const latestArgs: Record<string, string> = {};
  let stretch: Stretch | null = null;
  let viewport: Stretch['viewport'] = null;
  /** Cleared by a draw after which a solid surface may no longer hide what came before. */
  let acceptsOccluders = true;
  let isQueried = false;

  for (const step of steps) {
    if ('name' in step) {
      const { name, args } = step;
      if (name.endsWith('OcclusionQuery')) isQueried = name.startsWith('begin');
      if (HARMLESS.test(name)) continue;
      if (name === 'setViewport') {
        const [x, y, width, height, minDepth, maxDepth] = args as number[];
        viewport = { x, y, width, height, minDepth, maxDepth };
      } else if (name !== 'setScissorRect' && name !== 'executeBundles') break;
      if (name === 'executeBundles' || latestArgs[name] !== args.join()) stretch = null;
      if (name !== 'executeBundles') latestArgs[name] = args.join();
      continue;
    }
    const note = step.extra;
    const use = note?.pipeline && depthUseOf(note.pipeline);
    if (!use || (use.writes && use.reversed !== stretch?.reversed)) stretch = null;
    if (!note || !use) continue;
    if (!stretch && use.isTested) {
      stretch = { draws: [], occluders: [], hideable: [], reversed: Boolean(use.reversed), viewer: null, viewport };
      stretches.push(stretch);
      acceptsOccluders = true;
    }
    if (!stretch) continue;
    stretch.draws.push(step);
    if (use.keepsEarlier || isQueried) acceptsOccluders = false;
    if (use.reversed !== stretch.reversed || !use.isTested) continue;
    if (acceptsOccluders && use.isSolid) stretch.occluders.push(step);
    const culled = note.batch ?? note.instancing;
    if (typeof culled !== 'object' || !culled?.viewer || culled.view?.changesDepth || isQueried) continue;
    stretch.hideable.push(step);
    stretch.viewer ??= culled.viewer;
  }
  return stretches.filter(({ occluders, hideable }) => occluders.length > 0 && hideable.length > 0);
}

export const pipelineOf = (draw: NotedDraw) => draw.extra?.pipeline as Pipeline;
