// Gathers the draws of one render pass into a batch, and culls for them just before the pass is submitted.
import { BatchedMesh, type Camera, type Mesh, Object3D, type Scene, type WebGPURenderer } from 'three/webgpu';
import { mat4n } from 'wgpu-matrix';
import type { Batch, InstanceCuller } from '../../engines/instance-culler.js';
import type { Column, Job } from '../../engines/job.js';
import type { Occlusion } from '../../engines/occlusion.js';
import { isSameView, type View } from '../../engines/view.js';
import { type DrawCall, itemsOf, type RenderContext } from '../backend.js';
import { isBatched } from '../objects.js';
import { type DrawPart, drawPartsOf } from './draw-parts.js';
import { type DrawPlan, planOf } from './draw-plan.js';
import type { Hooks, IndirectDraw } from './hooks.js';
import { createOccluders, type Role } from './occluders.js';
import type { Outcome, Owner } from './owner.js';
import { pipelineOf } from './pipelines.js';
import type { PlaceSource } from './place-sources.js';
import type { Tracked } from './tracked.js';

interface RenderInputs {
  renderer: WebGPURenderer;
  hooks: Hooks;
  culler: InstanceCuller;
  scene: Object3D;
  camera: Camera;
  /** The camera that judges sizes. Shadows use that of the render which needs them, so that they match what is drawn. */
  sizeCamera: Camera | undefined;
  occlusion: Occlusion | undefined;
  /** Under another drawing pipeline than the standard one: the objects that were drawn, or found out of view. */
  seen: Set<Tracked> | undefined;
  /** Counts the outermost renders. */
  frame: number;
}

export type Render = ReturnType<typeof createRender>;

/** The jobs of one object in one view, which its later calls share if they can. */
interface ViewJobs {
  tracked: Tracked;
  owner: Owner;
  view: View | null;
  jobs: Job[];
  plans: DrawPlan[];
}

const CHANGES_IN_PASS = 'its matrix or the camera changes in the middle of a render pass. Change them before render().';
const NO_ROLE: Role = { occludes: false, mayHide: false };

export function isShadowRender(scene: Object3D): boolean {
  return 'isShadowPassMaterial' in ((scene as Scene).overrideMaterial ?? {});
}

/** A callback can move a mesh between its calls, and all of them then use the last matrix. */
function mayMoveBetweenCalls(mesh: Mesh): boolean {
  if (!Array.isArray(mesh.material)) return false;
  const stock = (isBatched(mesh) ? BatchedMesh : Object3D).prototype;
  return mesh.onBeforeRender !== stock.onBeforeRender || mesh.onAfterRender !== stock.onAfterRender;
}

function isSameJob(job: Job | undefined, { firstId, count, least }: DrawPart, padding: number): job is Job {
  return (
    job?.firstId === firstId && job.count === count && job.padding === padding && (job.sizes?.least ?? 0) === least
  );
}

export function createRender(inputs: RenderInputs) {
  const { renderer, hooks, culler, scene, camera, sizeCamera, occlusion, frame } = inputs;
  const isShadow = isShadowRender(scene);
  const occluders =
    occlusion && !isShadow && !('isArrayCamera' in camera) ? createOccluders(renderer, hooks, camera) : undefined;
  const latest = new Map<Tracked, ViewJobs>();
  const allViewJobs: ViewJobs[] = [];
  const outcomes = new Map<Owner, Outcome>();
  const toRefresh = new Set<PlaceSource>();
  let batch: Batch | undefined;
  let viewsMayChange = false;

  /** Undefined unless the owner reports on this camera. */
  function outcomeFor(owner: Owner): Outcome | undefined {
    if (!owner.oneMesh?.isMain(camera, isShadow)) return undefined;
    const outcome = outcomes.get(owner) ?? { count: 0, isMarked: false, bypassed: null };
    outcomes.set(owner, outcome);
    return outcome;
  }

  /** `reason` says why a call was drawn whole, and is null if it was culled. */
  function note(tracked: Tracked, owner: Owner, reason: string | null, count: number): void {
    owner.note(tracked.mesh, frame, reason);
    const outcome = reason && outcomeFor(owner);
    // With several materials, one that is drawn whole speaks for the pass.
    if (outcome) Object.assign(outcome, { count, bypassed: outcome.bypassed ?? reason });
  }

  function viewJobsFor(tracked: Tracked, owner: Owner, view: View | null): ViewJobs {
    const known = latest.get(tracked);
    viewsMayChange ||= known !== undefined && !isSameView(known.view, view);
    if (known && isSameView(known.view, view)) return known;
    const viewJobs = { tracked, owner, view, jobs: [], plans: [] };
    latest.set(tracked, viewJobs);
    allViewJobs.push(viewJobs);
    return viewJobs;
  }

  /** The job for the `k`th part of a call. */
  function jobFor({ tracked, owner, view, jobs }: ViewJobs, k: number, part: DrawPart, padding: number): Job {
    const known = jobs[k];
    if (isSameJob(known, part, padding)) return known;
    const { firstId, count, places, least, limit } = part;
    tracked.identities[k] ??= {};
    const mayHide = owner.occlusion !== undefined;
    const job: Job = {
      firstId,
      count,
      places,
      view,
      padding,
      identity: tracked.identities[k],
      occludes: false,
      mayHide,
    };
    if (least > 0 || limit < Number.POSITIVE_INFINITY) {
      const { matrixWorldInverse, projectionMatrix } = sizeCamera ?? camera;
      const toEye = mat4n.multiply(matrixWorldInverse.elements, tracked.mesh.matrixWorld.elements);
      job.sizes = { least, limit, toEye, projection: [...projectionMatrix.elements] };
    }
    const outcome = outcomeFor(owner);
    if (outcome && !outcome.bypassed) {
      job.marksTo = owner.oneMesh?.marksFor(count);
      Object.assign(outcome, { count, isMarked: true });
    }
    // A job that is put aside keeps its place in the list, for the check of its view.
    if (known) jobs.push(known);
    jobs[k] = job;
    return job;
  }

  /** A string says why the call cannot be culled, with the remedy. */
  function cull(call: DrawCall, tracked: Tracked, owner: Owner, role: Role): string | null {
    const settings = owner.settingsOf(tracked.mesh);
    const plan = planOf(call, settings);
    if (typeof plan === 'string') return plan;
    const view = plan.viewNow();
    const parts = drawPartsOf({
      call,
      plan,
      tracked,
      settings,
      frame,
      view: mayMoveBetweenCalls(tracked.mesh) ? null : view,
    });
    if (typeof parts === 'string') return parts;
    if (parts.length === 0) return null;
    if (settings.stated) toRefresh.add(settings.stated);

    const { vertexBuffers, pass, state } = call;
    const { slots, withIds } = plan;
    const pipeline = withIds?.made ?? call.pipeline;
    const columns: Column[] = slots.map((slot, k) => ({
      items: slot < vertexBuffers.length ? itemsOf(renderer, vertexBuffers[slot]) : null,
      withId: k === 0 && withIds !== undefined,
    }));
    const viewJobs = viewJobsFor(tracked, owner, view);
    viewJobs.plans.push(plan);
    batch ??= culler.open();
    const draws: IndirectDraw[] = [];
    for (const [k, part] of parts.entries()) {
      const job = jobFor(viewJobs, k, part, plan.padding);
      const { index, firstVertex, vertexCount } = part.vertices;
      const added = batch.add(job, { vertexCount, firstVertex, baseVertex: 0, columns });
      if (typeof added === 'string') return added;
      job.occludes ||= role.occludes;
      job.mayHide &&= role.mayHide;
      const { buffer, argsOffset, columnOffsets } = added;
      draws.push({
        pipeline,
        index,
        vertexBuffers: part.vertices.vertexBuffers,
        slots,
        buffer,
        argsOffset,
        columnOffsets,
      });
    }
    for (const draw of draws) {
      hooks.drawIndirect(call, draw, pass, state);
      if (role.occludes) occluders?.addCulled(call, draw, withIds ?? pipelineOf(call));
    }
    return null;
  }

  /** The draws will use the last values that three.js wrote, even those written after they were recorded. */
  function recheckView({ tracked, owner, view, jobs, plans }: ViewJobs): void {
    if (plans.every(({ viewNow }) => isSameView(viewNow(), view))) return;
    for (const job of jobs) job.view = null;
    note(tracked, owner, CHANGES_IN_PASS, jobs[0]?.count ?? 0);
  }

  return {
    inputs,
    isShadow,
    note,
    outcomeFor,

    /** Returns whether it has dealt with the call. */
    draw(call: DrawCall, tracked: Tracked | undefined): boolean {
      const role = occluders?.roleOf(call) ?? NO_ROLE;
      if (tracked?.owner) {
        const reason = cull(call, tracked, tracked.owner, role);
        note(tracked, tracked.owner, reason, call.range.instanceCount);
        tracked.drawnIn = frame;
        if (reason === null) return true;
        if (reason !== tracked.ungroupedBecause) tracked.bypassedIn = frame;
      }
      if (role.occludes) occluders?.addWhole(call);
      return false;
    },

    /** A nested render makes three.js send the camera's matrices again. */
    noteNested(): void {
      viewsMayChange ||= allViewJobs.length > 0;
    },

    finish(context: RenderContext): GPUCommandBuffer | undefined {
      for (const stated of toRefresh) stated.refresh?.();
      toRefresh.clear();
      if (viewsMayChange) allViewJobs.forEach(recheckView);
      const mayHideAny = occluders && allViewJobs.some(({ jobs }) => jobs.some(({ mayHide }) => mayHide));
      const depth = mayHideAny ? occluders.depthPass(context) : undefined;
      const commands = batch?.finish(depth && occlusion?.cullBehind(depth));
      batch = undefined;
      allViewJobs.length = 0;
      latest.clear();
      return commands;
    },

    end(): void {
      batch?.abandon();
      for (const [{ oneMesh }, outcome] of outcomes) oneMesh?.report(outcome);
    },
  };
}
