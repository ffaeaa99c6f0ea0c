// Decides what takes the place of one recorded draw: itself, nothing, or indirect draws of the instances that jobs keep.
import { createWorkFinder, type Found } from './find-work.js';
import type { JobGroup } from './jobs/group.js';
import type { Work } from './jobs/job.js';
import type { TrackedMesh } from './mesh.js';
import type { Pipeline } from './pipeline.js';
import { REASONS } from './reasons.js';
import type { RecordedDraw } from './recording/pass.js';
import { StillDraw } from './still-draw.js';
import type { DrawNote, Instancing, LevelGeometry, Part } from './types.js';
import type { Uploads } from './uploads/uploads.js';

export interface EngineTraits {
  /** Whether each render pass has a submit of its own. */
  submitsEachPass: boolean;
  /** The reason for a mesh that is too far from the origin, with the engine's remedy. */
  tooFar: string;
}

/** A mesh with this few instances gets its job before it needs one, so that a moving camera uploads no rows. */
const FEW_INSTANCES = 64;
const NO_PARTS: readonly Part[] = [];

function partsOf(
  draw: RecordedDraw,
  instancing: Instancing,
  { inputs, work }: Found,
  group: JobGroup,
  view: number,
): readonly Part[] {
  const { mesh, levels } = instancing;
  const { minSize, levels: sizes } = mesh.settings;
  const run = instancing.runOf?.(draw);
  const ofRun = run && inputs.boundsIn(inputs.positions, run.firstVertex, run.firstVertex + run.vertexCount);
  const own = ofRun && typeof ofRun === 'object' ? { ...work, bounds: ofRun } : work;
  if (levels.length === 0 && minSize === 0)
    return group.jobFor(mesh, view, run?.id ?? 0, own).partsFor(inputs.columns, draw, null);

  const parts: Part[] = [];
  // Level -1 is the mesh's own geometry.
  for (let k = -1; k < levels.length; k++) {
    const level: LevelGeometry | null = k < 0 ? null : levels[k];
    const least = k + 1 < levels.length ? Math.max(minSize, sizes[k + 1].below) : minSize;
    const limit = k < 0 ? Number.POSITIVE_INFINITY : sizes[k].below;
    if (least >= limit) continue;
    const job = group.jobFor(mesh, view, (run?.id ?? 0) + k + 1, { ...own, least, limit });
    parts.push(...job.partsFor(inputs.columns, level ?? draw, level));
  }
  return parts;
}

export function createDrawPlanner(uploads: Uploads, traits: EngineTraits) {
  const findWork = createWorkFinder(uploads, traits.submitsEachPass);

  /** Returns whether the CPU knows where the instances are. */
  function followExtent(
    { extent }: TrackedMesh,
    { places, bounds, firstId, count, padding }: Work,
    frame: number,
  ): boolean {
    if (!('matrices' in places) || !bounds) return false;
    const { contents } = places.matrices;
    if (!uploads.claimIfStill(contents) || !contents.words) return false;
    extent.follow(places.matrices, places.matrixCount ?? firstId + count, bounds.box, padding, frame);
    return true;
  }

  /** Sets the note's `parts`. Returns why the draw is left whole, with the remedy, or null. */
  return function planDraw(draw: RecordedDraw, note: DrawNote, group: JobGroup, frame: number): string | null {
    const instancing = note.instancing as Instancing;
    const pipeline = note.pipeline as Pipeline;
    const { mesh, view, model } = instancing;
    if (draw.indirect) return REASONS.indirect;
    if (draw.instances < 1) return null;

    let still = mesh.stillDrawFor(pipeline, draw, instancing);
    const found = still ?? findWork(draw, instancing, pipeline, frame);
    if (typeof found === 'string') return found;
    if (!view || !model.isTestable) return null;
    const { extent, settings } = mesh;
    const hasExtent = still !== undefined || followExtent(mesh, found.work, frame);
    if (!still && hasExtent && extent.isStill && StillDraw.canKeep(instancing)) {
      still = new StillDraw(pipeline, draw, instancing, found);
      mesh.keep(still);
    }

    // A still draw has no padding in the world.
    const whereabouts = hasExtent ? extent.whereIn(view, model, still ? 0 : found.work.worldPadding) : 'across';
    if (hasExtent && whereabouts !== 'outside' && extent.isTooCoarse(view, model)) return traits.tooFar;
    if (whereabouts === 'outside') note.parts = NO_PARTS;
    const hasSizes = settings.minSize > 0 || instancing.levels.length > 0;
    const needsJobs = whereabouts === 'across' || (whereabouts === 'inside' && (hasSizes || note.mayHide));
    const viewIndex = group.indexOfView(view);
    if (!needsJobs && still && !still.isNewIn(group, viewIndex)) return null;
    const isKept = draw.instances <= FEW_INSTANCES || !mesh.jobs.has(group);
    if (!needsJobs && (!isKept || mesh.jobs.get(group)?.[viewIndex])) return null;

    const parts = partsOf(draw, instancing, found, group, viewIndex);
    for (const { job } of parts) {
      job.isKept ||= isKept;
      if (!needsJobs) continue;
      job.isActive = true;
      job.occludes ||= note.occludes;
      job.mayHide &&= note.mayHide;
    }
    if (needsJobs) note.parts = parts;
    return null;
  };
}
