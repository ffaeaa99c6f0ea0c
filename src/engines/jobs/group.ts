// The jobs that one submit of a frame needs, which are much the same in the next frame.
import type { TrackedMesh } from '../mesh.js';
import { isSameView, type View } from '../view.js';
import { isSameWork, Job, type Work } from './job.js';
import type { JobTable } from './table.js';

export class JobGroup {
  /** Usually one. There are more once the device's limits are reached. */
  tables: JobTable[] = [];
  /** Those of the latest submit. */
  views: View[] = [];
  described: Job[] = [];
  serial = -1;
  lastFrame = 0;
  private lastView: View | null = null;
  private lastViewIndex = 0;

  begin(serial: number, frame: number): void {
    this.serial = serial;
    this.lastFrame = frame;
    this.views = [];
    this.described = [];
    this.lastView = null;
  }

  indexOfView(view: View): number {
    if (view === this.lastView) return this.lastViewIndex;
    const known = this.views.findIndex((other) => isSameView(view, other));
    this.lastView = view;
    this.lastViewIndex = known < 0 ? this.views.push(view) - 1 : known;
    return this.lastViewIndex;
  }

  /** Draws that need the same work in one view share a job. `part` tells a mesh's levels or runs apart. */
  jobFor(mesh: TrackedMesh, view: number, part: number, work: Work): Job {
    let byView = mesh.jobs.get(this);
    if (!byView) {
      byView = [];
      mesh.jobs.set(this, byView);
    }
    byView[view] ??= [];
    byView[view][part] ??= new Job(mesh, view, work);
    let job = byView[view][part];
    while (job.serial === this.serial) {
      if (isSameWork(job.work, work)) return job;
      job.next ??= new Job(mesh, view, work);
      job = job.next;
    }
    job.begin(work, this.serial, this.lastFrame);
    this.described.push(job);
    return job;
  }
}
