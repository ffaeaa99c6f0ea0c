// Culls for one of the engine's submits: plans its draws, runs their jobs, and has the planned draws made.
import type { Batches } from './batches/batches.js';
import type { JobGroup } from './jobs/group.js';
import { type Cullable, NO_DEPTH } from './jobs/kernels.js';
import type { Scheduler } from './jobs/scheduler.js';
import type { TrackedMesh } from './mesh.js';
import type { OccludedStretch, Occlusion } from './occlusion/occlusion.js';
import type { createDrawPlanner } from './plan-draw.js';
import { NOTES, REASONS } from './reasons.js';
import type { RecordedPass } from './recording/pass.js';
import type { Tally } from './report.js';
import type { DrawNote, Instancing, NotedDraw } from './types.js';

export interface SubmitContext {
  scheduler: Scheduler;
  planDraw: ReturnType<typeof createDrawPlanner>;
  occlusion: Occlusion | undefined;
  batches: Batches | undefined;
  tallies: Set<Tally>;
  frame: number;
  /** The same object for the same submit of each frame. */
  submitKey: object;
  /** Takes each instanced draw's outcome: why it is whole, or null. */
  note(mesh: TrackedMesh, reason: string | null): void;
}

const drawsOf = ({ steps }: RecordedPass<DrawNote>) => steps.filter((step): step is NotedDraw => !('name' in step));

export class Submit {
  private readonly stretches = new Map<RecordedPass<DrawNote>, OccludedStretch[]>();
  private group: JobGroup | undefined;
  private hasBegun = false;

  constructor(
    private readonly context: SubmitContext,
    passes: RecordedPass<DrawNote>[],
  ) {
    const { scheduler, occlusion, batches, submitKey, frame } = context;
    const withJobs: NotedDraw[] = [];
    scheduler.beginSubmit();
    batches?.beginSubmit();
    for (const pass of passes) {
      if (occlusion) this.stretches.set(pass, occlusion.plan(pass, frame));
      for (const step of pass.steps) {
        if ('name' in step || !step.extra) continue;
        const note = step.extra;
        if (note.batch) batches?.add(note, note.groupKey ?? submitKey, frame);
        if (!note.mesh) continue;
        const reason =
          typeof note.instancing === 'string'
            ? note.instancing
            : context.planDraw(step, note, this.groupOf(note), frame);
        if (note.parts?.length) withJobs.push(step);
        else this.conclude(step, reason);
      }
    }
    scheduler.commit();
    batches?.upload();
    for (const draw of withJobs) {
      const note = draw.extra as DrawNote;
      if (note.parts?.some(({ job }) => !job.table)) note.parts = null;
      this.conclude(draw, note.parts ? null : REASONS.tooLarge);
    }
  }

  beforePass(encoder: GPUCommandEncoder, pass: RecordedPass<DrawNote>): void {
    const { scheduler, occlusion, tallies, submitKey, frame } = this.context;
    if (!this.hasBegun) {
      this.hasBegun = true;
      scheduler.refreshSources(encoder);
      for (const table of this.cullablesOf(this.group, submitKey)) table.encode(encoder, 'frustum', NO_DEPTH);
    }
    for (const stretch of this.stretches.get(pass) ?? []) {
      const tables = this.cullablesOf(scheduler.groupFor(stretch.outlook, frame), stretch.outlook);
      if (!occlusion?.encode(encoder, stretch, tables, frame)) continue;
      const draws = stretch.occluders.reduce(
        (sum, { extra }) => sum + ((extra?.batch?.runs ?? extra?.parts)?.length ?? 1),
        0,
      );
      for (const tally of tallies) tally.occluderDraws += draws;
    }
    for (const tally of tallies) tally.add(encoder, drawsOf(pass));
  }

  private cullablesOf(group: JobGroup | undefined, key: object): Cullable[] {
    return [
      ...(group?.tables.filter(({ isActive }) => isActive) ?? []),
      ...(this.context.batches?.listsFor(key) ?? []),
    ];
  }

  private groupOf({ groupKey }: DrawNote): JobGroup {
    const { scheduler, submitKey, frame } = this.context;
    if (groupKey) return scheduler.groupFor(groupKey, frame);
    this.group ??= scheduler.groupFor(submitKey, frame);
    return this.group;
  }

  private conclude(draw: NotedDraw, reason: string | null): void {
    const note = draw.extra as DrawNote;
    const mesh = note.mesh as TrackedMesh;
    const isWaiting = reason === NOTES.reading;
    note.isCulled = reason === null;
    if (isWaiting) for (const tally of this.context.tallies) tally.noteLeft(mesh.object, reason);
    else this.context.note(mesh, reason);
    (note.instancing as Instancing).watch?.(
      note.parts?.[0]?.job ?? (note.parts ? 0 : Math.trunc(draw.instances)),
      isWaiting ? null : reason,
    );
  }
}
