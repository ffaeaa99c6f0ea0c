// Works out what a job would need to cull a recorded draw, or why none can.
import type { Bounds } from './box.js';
import type { Work } from './jobs/job.js';
import type { Inputs } from './mesh.js';
import type { Pipeline } from './pipeline.js';
import { NOTES, REASONS } from './reasons.js';
import type { RecordedDraw } from './recording/pass.js';
import { vertexEndOf } from './still-draw.js';
import type { Instancing, Places } from './types.js';
import type { Items } from './uploads/contents.js';
import type { Uploads } from './uploads/uploads.js';
import { leastStretchOf } from './view.js';

export interface Found {
  inputs: Inputs;
  work: Work;
}

/** A padding that reaches into any view, and that the kernel can still multiply. */
const ANYWHERE = 2 ** 50;

const isReason = (outcome: unknown) => typeof outcome === 'string';

/** With `submitsEachPass`, data that the GPU writes can be copied just before the pass that draws it. */
export function createWorkFinder(uploads: Uploads, submitsEachPass: boolean) {
  /** Why a job cannot read these items. */
  function faultIn(items: Items, end: number): string | null {
    const { contents } = items;
    if (items.offset + (end - 1) * items.stride >= contents.length) return REASONS.tooMany;
    if (contents.isVolatile) return contents.copyable && submitsEachPass ? null : REASONS.gpuInstances;
    if (contents.copyable) return null;
    if (!uploads.claim(contents)) return uploads.isTooLarge(contents) ? REASONS.tooLarge : REASONS.notUploaded;
    return contents.words ? null : NOTES.reading;
  }

  function faultInSources({ columns, areAffine }: Inputs, places: Places, end: number): string | null {
    let fault: string | null;
    if ('centers' in places) fault = faultIn(places.centers, end);
    else
      fault = places.order
        ? (faultIn(places.order, end) ?? faultIn(places.matrices, 1))
        : faultIn(places.matrices, end);
    // Each is asked, so that all are read back together.
    for (const { items } of columns) fault = (items && faultIn(items, end)) ?? fault;
    if (fault || !areAffine || !('matrices' in places)) return fault;
    const { contents } = places.matrices;
    if (!uploads.claim(contents)) return REASONS.gpuInstances;
    if (!contents.words) return NOTES.reading;
    return areAffine(end) ? null : REASONS.notAffine;
  }

  /** Those of the mesh's own geometry, and then of each level. */
  function boundsOf(draw: RecordedDraw, instancing: Instancing, inputs: Inputs): (Bounds | string | null)[] {
    const { levels, pose } = instancing;
    const own = inputs.boundsUpTo(vertexEndOf(draw, instancing));
    if (own === null || typeof own === 'string') return [own];
    if (levels.length === 0) return [pose ? pose(own, inputs, draw) : own];
    return [own, ...levels.map((level) => inputs.boundsOfLevel(level))];
  }

  /** A string says why the draw is left whole, with the remedy. */
  return function findWork(
    draw: RecordedDraw,
    instancing: Instancing,
    pipeline: Pipeline,
    frame: number,
  ): Found | string {
    const { mesh, placement, model } = instancing;
    // WebGPU drops a fraction.
    const count = Math.trunc(draw.instances);
    const firstId = draw.firstInstance;
    if (pipeline.idSlot === null) return REASONS.noIdInput;
    const padding = placement.moves === 'never' ? 0 : mesh.settings.maxDisplacement;
    if (padding === undefined) return REASONS.displaced;
    if (!model.isAffine && model.isTestable) return REASONS.notAffine;

    const inputs = mesh.inputsOf(uploads, pipeline, placement, draw, frame);
    const places = instancing.places ?? inputs.places;
    if (!places) return REASONS.matrixLayout;
    const all = 'centers' in places ? [] : boundsOf(draw, instancing, inputs);
    const fault = all.find(isReason) ?? faultInSources(inputs, places, firstId + count);
    if (fault || all[0] === null) return fault ?? NOTES.reading;
    // Until a level's positions have been read back, its instances get their sizes, but could reach anywhere.
    const awaitsLevel = all.includes(null);
    const bounds = all.length > 1 && !awaitsLevel ? mesh.union(all as Bounds[]) : ((all[0] as Bounds) ?? null);

    // The padding in the mesh's space already covers some of a displacement in the world or the view.
    const uncovered = placement.moves === 'anywhere' ? instancing.unitInWorld - leastStretchOf(model.matrix) : 0;
    const worldPadding = awaitsLevel ? ANYWHERE : padding * Math.max(uncovered, 0);
    return {
      inputs,
      work: { places, bounds, model, padding, worldPadding, firstId, count, least: 0, limit: Infinity },
    };
  };
}
