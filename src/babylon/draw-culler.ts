// Turns the draws that the engine is about to record into the jobs of one batch, which goes just before its submit.
import { createExtent } from '../engines/extent.js';
import type { Batch, InstanceCuller } from '../engines/instance-culler.js';
import type { Call, Column, CulledCall, Items, Job } from '../engines/job.js';
import { isSameView, viewOf } from '../engines/view.js';
import { areAffine, boxAround } from './contents.js';
import type { Draw, Outcome, Positions, Stream } from './internals.js';
import type { Mirror, Mirrors } from './mirrors.js';

const NOT_AFFINE =
  'one of its instance matrices is a projection. Give each a last row of 0 0 0 1, and keep other data in an instanced attribute.';

/** A job of the open batch, what it was made from, and its latest call. */
interface Entry {
  job: Job;
  positions: Positions;
  vertices: Mirror;
  matrices: Mirror;
  latest?: { call: Call; culled: CulledCall };
}

export function createDrawCuller(culler: InstanceCuller, mirrors: Mirrors) {
  const extents = new WeakMap<object, ReturnType<typeof createExtent>>();
  let batch: Batch | undefined;
  const entries: Entry[] = [];

  function isOutOfView({ mesh }: Draw, { job, positions, vertices, matrices }: Entry): boolean {
    const extent = extents.get(mesh) ?? createExtent();
    extents.set(mesh, extent);
    const { count, padding, view } = job;
    const box = boxAround(positions, vertices);
    return view !== null && extent({ matrices: matrices.floats, version: matrices.version, count, box, padding }, view);
  }

  /** A string says why the draw is left whole. */
  function cull(draw: Draw): Outcome | string {
    const { count, positions, padding, vertexCount, firstVertex } = draw;
    const vertices = mirrors.claim(positions.buffer);
    const matrices = mirrors.claim(draw.matrices.buffer);
    const columns: Column[] = [];
    for (const stream of draw.streams) {
      const mirror = mirrors.claim(stream.buffer);
      if (mirror) columns.push({ items: itemsOf(stream, mirror), withId: false });
    }
    // The missing copies arrive in a frame or two.
    if (!vertices || !matrices || columns.length < draw.streams.length) return null;
    if (!areAffine(matrices, count)) return NOT_AFFINE;

    const places = { matrices: itemsOf(draw.matrices, matrices), box: boxAround(positions, vertices) };
    let entry: Entry = { job: { count, places, view: viewOf(draw.placement), padding }, positions, vertices, matrices };
    if (draw.maySkip && isOutOfView(draw, entry)) return { skip: true };
    // Sub-meshes and the two sides of a mesh follow one another.
    const previous = entries.at(-1);
    if (previous && isSameJob(previous, entry)) entry = previous;
    else entries.push(entry);

    const call = { vertexCount, firstVertex, baseVertex: 0, columns };
    if (entry.latest && isSameCall(entry.latest.call, call)) return entry.latest.culled;
    batch ??= culler.open();
    const culled = batch.add(entry.job, call);
    if (typeof culled !== 'string') entry.latest = { call, culled };
    return culled;
  }

  function submit(): void {
    // An upload made after a draw was recorded still lands before that draw runs.
    for (const { job, positions, vertices, matrices } of entries) {
      if ('box' in job.places) job.places.box = boxAround(positions, vertices);
      if (!areAffine(matrices, job.count)) job.view = null;
    }
    entries.length = 0;
    const open = batch;
    batch = undefined;
    open?.submit();
  }

  return { cull, submit, isIdle: () => batch === undefined };
}

function itemsOf({ offset, stride }: Stream, mirror: Mirror): Items {
  return { contents: mirror.floats, offset, stride, version: () => mirror.version };
}

function isSameJob(a: Entry, b: Entry): boolean {
  return (
    a.matrices === b.matrices &&
    a.positions.identity === b.positions.identity &&
    a.job.count === b.job.count &&
    a.job.padding === b.job.padding &&
    isSameView(a.job.view, b.job.view)
  );
}

function isSameCall(a: Call, b: Call): boolean {
  const isSameColumn = ({ items }: Column, k: number) => {
    const other = b.columns[k].items;
    return items?.contents === other?.contents && items?.offset === other?.offset && items?.stride === other?.stride;
  };
  return (
    a.vertexCount === b.vertexCount &&
    a.firstVertex === b.firstVertex &&
    a.columns.length === b.columns.length &&
    a.columns.every(isSameColumn)
  );
}
