import type { Pipeline } from '../../engines/pipeline.js';
import type { RenderObject } from '../internals/backend.js';
import { plainPlacementOf } from '../internals/placement.js';
import type { Way } from '../internals/views.js';
import type { RowPlan } from './uniforms.js';

/** How a batch's rows get to the screen. `model` is as the batch's. */
export interface Placing {
  way: Way;
  model: number | null;
  isDisplaced: boolean;
}

const placings = /* @__PURE__ */ new WeakMap<RenderObject, { plan: RowPlan; placing: Placing | undefined }>();

function findPlacing(draw: RenderObject, pipeline: Pipeline, { layout }: RowPlan): Placing | undefined {
  const placement = plainPlacementOf(draw, pipeline);
  const varying = layout.members.filter(({ uniform }) => placement?.uniforms.includes(uniform));
  if (!placement || varying.length !== 1 || varying[0].uniform !== placement.model) return undefined;
  const { way, isDisplaced } = placement;
  const own = varying[0].at - layout.objectWords - layout.materialWords;
  if (own >= 0) return { way, isDisplaced, model: own };
  return varying[0].at < layout.objectWords ? { way, isDisplaced, model: null } : undefined;
}

/** Undefined if the vertices could be anywhere, so that no mesh can be tested. */
export function placingOf(draw: RenderObject, pipeline: Pipeline, plan: RowPlan): Placing | undefined {
  if (placings.get(draw)?.plan !== plan) placings.set(draw, { plan, placing: findPlacing(draw, pipeline, plan) });
  return placings.get(draw)?.placing;
}
