// Turns the draws that the engine is about to record into the jobs of one batch, which goes just before its submit.
import { createExtent } from '../engines/extent.js';
import type { Batch, InstanceCuller } from '../engines/instance-culler.js';
import {
  type Call,
  type Column,
  type CulledCall,
  type Items,
  isSameJob,
  type MatrixJob,
  type Outcome,
} from '../engines/job.js';
import type { Mirror } from '../engines/mirrors.js';
import { viewOf } from '../engines/view.js';
import type { Draw } from './internals/describe-draw.js';
import type { Inputs, Positions, Stream } from './internals/inputs.js';
import { affineCheckOf } from './matrices.js';
import type { Mirrors } from './mirrors.js';
import { boxAround } from './position-box.js';
import { REASONS } from './reasons.js';

/** A draw's inputs, as they are copied on the CPU. */
interface Sources {
  positions: Positions;
  vertices: Mirror;
  matrices: Mirror;
  matrixItems: Items;
  columns: Column[];
  areAffine(count: number): boolean;
  isOutOfView: ReturnType<typeof createExtent>;
}

/** A job of the open batch, and its latest call. */
interface Entry {
  job: MatrixJob;
  sources: Sources;
  latest?: { call: Call; culled: CulledCall };
}

export function createDrawCuller(culler: InstanceCuller, mirrors: Mirrors) {
  const known = new WeakMap<Inputs, Sources>();
  /** Shared by all of a mesh's passes. */
  const extents = new WeakMap<object, Sources['isOutOfView']>();
  const entries: Entry[] = [];
  let batch: Batch | undefined;

  /** Nothing until each buffer has been copied, which may take a frame or two. */
  function findSources({ mesh, inputs }: Draw): Sources | undefined {
    const { positions, streams } = inputs;
    const vertices = mirrors.claim(positions.buffer);
    const matrices = mirrors.claim(inputs.matrices.buffer);
    const columns: Column[] = [];
    for (const stream of streams) {
      const mirror = mirrors.claim(stream.buffer);
      if (mirror) columns.push({ items: itemsOf(stream, mirror), withId: false });
    }
    if (!vertices || !matrices || columns.length < streams.length) return undefined;
    const isOutOfView = extents.get(mesh) ?? createExtent();
    extents.set(mesh, isOutOfView);
    const matrixItems = itemsOf(inputs.matrices, matrices);
    const areAffine = affineCheckOf(matrices, inputs.matrices);
    const sources = { positions, vertices, matrices, matrixItems, columns, areAffine, isOutOfView };
    known.set(inputs, sources);
    return sources;
  }

  /** A string says why the draw is left whole. */
  function cull(draw: Draw): Outcome | string {
    const sources = known.get(draw.inputs) ?? findSources(draw);
    if (!sources) return null;
    const { count, padding, vertexCount, firstVertex } = draw;
    if (!sources.areAffine(count)) return REASONS.notAffine;
    const { floats: matrices, version } = sources.matrices;
    const box = boxAround(sources.positions, sources.vertices);
    const view = viewOf(draw.placement);
    if (draw.maySkip && view && sources.isOutOfView({ matrices, version, count, box, padding }, view))
      return { skip: true };

    let entry: Entry = { job: { count, places: { matrices: sources.matrixItems, box }, view, padding }, sources };
    // Sub-meshes and the two sides of a mesh follow one another.
    const previous = entries.at(-1);
    if (previous?.sources.matrices === sources.matrices && isSameJob(previous.job, entry.job)) entry = previous;
    else entries.push(entry);

    const call = { vertexCount, firstVertex, baseVertex: 0, columns: sources.columns };
    if (entry.latest && isSameCall(entry.latest.call, call)) return entry.latest.culled;
    batch ??= culler.open();
    const culled = batch.add(entry.job, call);
    if (typeof culled !== 'string') entry.latest = { call, culled };
    return culled;
  }

  function submit(): void {
    // An upload made after a draw was recorded still lands before that draw runs.
    for (const { job, sources } of entries) {
      job.places.box = boxAround(sources.positions, sources.vertices);
      if (!sources.areAffine(job.count)) job.view = null;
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

function isSameCall(a: Call, b: Call): boolean {
  return a.columns === b.columns && a.vertexCount === b.vertexCount && a.firstVertex === b.firstVertex;
}
