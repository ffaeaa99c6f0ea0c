// Turns the draws that the engine is about to record into the jobs of one batch, which goes just before its submit.
//
// An upload lands before that submit, so it also changes the draws that are already recorded. Their jobs can be put right,
// but a draw that was skipped cannot be put back.
import type { MeshInstance, VertexBuffer } from 'playcanvas';
import type { Box } from '../engines/box.js';
import { createExtent } from '../engines/extent.js';
import type { Batch, InstanceCuller } from '../engines/instance-culler.js';
import { isSameJob, type MatrixJob, type Outcome } from '../engines/job.js';
import type { Mirror } from '../engines/mirrors.js';
import { viewOf } from '../engines/view.js';
import type { Draw } from './internals/describe-draw.js';
import { type Matrices, matricesIn } from './matrices.js';
import { canMirror, type Mirrors } from './mirrors.js';
import { boxAround } from './position-box.js';
import { REASONS } from './reasons.js';

/** What is kept of a mesh instance from draw to draw. */
interface Tracked {
  matrices: Matrices;
  isOutOfView: ReturnType<typeof createExtent>;
}

/** A job of the open batch, and what it was made from. */
interface Entry {
  job: MatrixJob;
  matrices: Matrices;
  currentBox(): Box;
}

export function createDrawCuller(culler: InstanceCuller, mirrors: Mirrors, maxDisplacement: number | undefined) {
  const tracked = new WeakMap<MeshInstance, Tracked>();
  const entries: Entry[] = [];
  const latestJobs = new Map<Tracked, MatrixJob>();
  /** The buffers of the draws since the last submit, and those that have ever had an upload at such a time. */
  const drawnBuffers = new Set<VertexBuffer>();
  const changesLate = new WeakSet<VertexBuffer>();
  let batch: Batch | undefined;

  function track({ object, matrixOffset, stride }: Draw, mirror: Mirror): Tracked {
    const known = tracked.get(object);
    if (known?.matrices.mirror === mirror && known.matrices.offset === matrixOffset) return known;
    const fresh = { matrices: matricesIn(mirror, matrixOffset, stride), isOutOfView: createExtent() };
    tracked.set(object, fresh);
    return fresh;
  }

  /** Why a buffer has no copy. Null if it will have one, which takes a frame or two. */
  function whyNoMirror(buffer: VertexBuffer, ifUnknown: string): string | null {
    if (!canMirror(buffer)) return ifUnknown;
    return mirrors.isReadable(buffer) ? null : REASONS.tooLarge;
  }

  /** A string says why the draw is left whole. */
  function cull(draw: Draw): Outcome | string {
    const { instances, vertices, count, stride, model } = draw;
    if (!(count > 0)) return { skip: true };
    const padding = draw.movesVertices ? maxDisplacement : 0;
    if (padding === undefined) return REASONS.displaced;
    const instanceMirror = mirrors.claim(instances);
    if (!instanceMirror) return whyNoMirror(instances, REASONS.unknownMatrices);
    const vertexMirror = mirrors.claim(vertices);
    if (!vertexMirror) return whyNoMirror(vertices, REASONS.unknownPositions);
    const box = boxAround(vertices, vertexMirror);
    if (!box) return REASONS.noPositions;
    if (count > instances.numVertices) return REASONS.tooMany;
    const mesh = track(draw, instanceMirror);
    const { matrices } = mesh;
    if (!matrices.areAffine(count)) return REASONS.notAffine;

    drawnBuffers.add(instances).add(vertices);
    const reach = Math.abs(model[12]) + Math.abs(model[13]) + Math.abs(model[14]);
    // The world stands in for view space, so a chunk may also move vertices there.
    const view = viewOf({ projection: draw.viewProjection, toView: model, reach, viewPadding: padding });
    const maySkip = draw.maySkip && !changesLate.has(instances) && !changesLate.has(vertices);
    const { version } = instanceMirror;
    const known = { matrices: matrices.floats, stride: stride / 4, version, count, box, padding };
    if (maySkip && view && mesh.isOutOfView(known, view)) return { skip: true };

    let job: MatrixJob = { count, places: { matrices: matrices.items, box }, view, padding };
    // A prepass and the pass that follows it share one job.
    const latest = latestJobs.get(mesh);
    if (latest && isSameJob(latest, job)) job = latest;
    else entries.push({ job, matrices, currentBox: () => boxAround(vertices, vertexMirror) as Box });
    latestJobs.set(mesh, job);

    batch ??= culler.open();
    const { vertexCount, firstVertex, baseVertex } = draw;
    return batch.add(job, { vertexCount, firstVertex, baseVertex, columns: matrices.columns });
  }

  function noteUpload(buffer: VertexBuffer): void {
    if (drawnBuffers.has(buffer)) changesLate.add(buffer);
  }

  function submit(): void {
    for (const { job, matrices, currentBox } of entries.splice(0)) {
      job.places.box = currentBox();
      if (!matrices.areAffine(job.count)) job.view = null;
    }
    latestJobs.clear();
    drawnBuffers.clear();
    const open = batch;
    batch = undefined;
    open?.submit();
  }

  return { cull, noteUpload, submit, isIdle: () => batch === undefined };
}
