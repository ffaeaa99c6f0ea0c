// Turns the engine's instanced draws into jobs, and culls all those of one submit in one batch.
import type { AppBase, MeshInstance, VertexBuffer } from 'playcanvas';
import type { Box } from '../engines/box.js';
import { createExtent } from '../engines/extent.js';
import { type Batch, createInstanceCuller } from '../engines/instance-culler.js';
import type { ByMatrices, Job } from '../engines/job.js';
import { isSameView, type View, viewOf } from '../engines/view.js';
import type { Draw } from './internals/describe-draw.js';
import { destroyAfterSubmit, gpuDeviceOf } from './internals/engine.js';
import { hookInto, type Outcome } from './internals/hooks.js';
import { type Matrices, matricesIn } from './matrices.js';
import { REASONS } from './reasons.js';
import { type Mirror, trackUploads } from './uploads.js';

type MatrixJob = Job & { places: ByMatrices };

/** What is kept of a mesh instance from draw to draw. */
interface Tracked {
  matrices: Matrices;
  isOutOfView: ReturnType<typeof createExtent>;
  last?: { job: MatrixJob; batch: Batch };
}

/** Culls until the result is called. */
export async function cullDraws(
  app: AppBase,
  maxDisplacement: number | undefined,
  note: (object: MeshInstance, reason: string | null) => void,
): Promise<() => void> {
  const tracked = new WeakMap<MeshInstance, Tracked>();
  let batch: Batch | undefined;
  // An upload lands before the submit, so it also changes the draws that are already recorded. Their jobs can be put right,
  // but a draw that was left out cannot be put back: a buffer that has changed so late keeps its draws from then on.
  let recorded: { job: MatrixJob; matrices: Matrices; vertices: VertexBuffer }[] = [];
  const drawnBuffers = new Set<VertexBuffer>();
  const changesLate = new WeakSet<VertexBuffer>();
  let hasLateUpload = false;

  const uploads = await trackUploads(app, (buffer) => {
    if (!drawnBuffers.has(buffer)) return;
    changesLate.add(buffer);
    hasLateUpload = true;
  });
  const culler = await createInstanceCuller(gpuDeviceOf(app)).catch((error) => {
    uploads.stop();
    throw error;
  });

  function track({ object, matrixOffset, stride }: Draw, mirror: Mirror): Tracked {
    const known = tracked.get(object);
    if (known?.matrices.mirror === mirror && known.matrices.offset === matrixOffset) return known;
    const fresh = { matrices: matricesIn(mirror, matrixOffset, stride), isOutOfView: createExtent() };
    tracked.set(object, fresh);
    return fresh;
  }

  /** A prepass and the pass that follows it share one job. */
  function jobFor(draw: Draw, mesh: Tracked, open: Batch, box: Box, view: View | null, padding: number): Job {
    const { count, vertices } = draw;
    const last = mesh.last?.batch === open ? mesh.last.job : undefined;
    if (last?.count === count && last.places.box === box && last.padding === padding && isSameView(last.view, view))
      return last;
    const job = { count, places: { matrices: mesh.matrices.items, box }, view, padding };
    mesh.last = { job, batch: open };
    recorded.push({ job, matrices: mesh.matrices, vertices });
    return job;
  }

  function cull(draw: Draw): Outcome | string {
    const { instances, vertices, count, stride, model } = draw;
    if (!(count > 0)) return { skip: true };
    const padding = draw.movesVertices ? maxDisplacement : 0;
    if (padding === undefined) return REASONS.displaced;
    const mirror = uploads.mirrorOf(instances);
    if (!mirror) return REASONS.unknownMatrices;
    const box = uploads.boxOf(vertices);
    if (!box) return REASONS.unknownPositions;
    if ((count - 1) * stride + draw.matrixOffset + 64 > mirror.floats.byteLength) return REASONS.tooMany;
    const mesh = track(draw, mirror);
    const { floats, columns, areAffine } = mesh.matrices;
    if (!areAffine(count)) return REASONS.notAffine;

    drawnBuffers.add(instances).add(vertices);
    const reach = Math.abs(model[12]) + Math.abs(model[13]) + Math.abs(model[14]);
    // The world stands in for view space, so a chunk may also move vertices there.
    const view = viewOf({ projection: draw.viewProjection, toView: model, reach, viewPadding: padding });
    const known = { matrices: floats, stride: stride / 4, version: mirror.version, count, box, padding };
    if (view && !changesLate.has(instances) && !changesLate.has(vertices) && mesh.isOutOfView(known, view))
      return { skip: true };

    batch ??= culler.open();
    const { vertexCount, firstVertex, baseVertex } = draw;
    return batch.add(jobFor(draw, mesh, batch, box, view, padding), { vertexCount, firstVertex, baseVertex, columns });
  }

  function reviseJobs(): void {
    for (const { job, matrices, vertices } of recorded) {
      job.places.box = uploads.boxOf(vertices) as Box;
      if (!matrices.areAffine(job.count)) job.view = null;
    }
  }

  function beforeSubmit(): void {
    if (hasLateUpload) reviseJobs();
    const full = batch;
    [batch, recorded, hasLateUpload] = [undefined, [], false];
    drawnBuffers.clear();
    full?.submit();
  }

  const stopWatching = hookInto(app, {
    draw(object, draw) {
      const outcome = typeof draw === 'string' ? draw : cull(draw);
      note(object, typeof outcome === 'string' ? outcome : null);
      return typeof outcome === 'string' ? null : outcome;
    },
    beforeSubmit,
  });
  return () => {
    stopWatching();
    uploads.stop();
    const hasDrawsWaiting = batch !== undefined && !app.graphicsDevice.isContextLost();
    if (!hasDrawsWaiting) return culler.destroy();
    beforeSubmit();
    destroyAfterSubmit(app, culler);
  };
}
