// Turns a group into the runs and entries of a batch, once three.js has drawn its leader.
import type { BufferGeometry } from 'three/webgpu';
import { Batch } from '../../engines/batches/batch.js';
import type { Box } from '../../engines/box.js';
import { boxOf, unionOf } from '../../engines/box.js';
import type { Pipeline } from '../../engines/pipeline.js';
import { rangeOf } from '../attributes.js';
import { insidesOf, type RenderObject } from '../internals/backend.js';
import { plainPlacementOf } from '../internals/placement.js';
import type { Way } from '../internals/views.js';
import type { Batcher } from './batcher.js';
import type { Group } from './groups.js';
import type { Piece } from './members.js';
import { binByPiece } from './order.js';
import type { Shape } from './shapes.js';
import { pushValue, type RowPlan } from './uniforms.js';

/** How a batch's rows get to the screen. `model` is as the batch's. */
interface Placing {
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

function placingOf(draw: RenderObject, pipeline: Pipeline, plan: RowPlan): Placing | undefined {
  if (placings.get(draw)?.plan !== plan) placings.set(draw, { plan, placing: findPlacing(draw, pipeline, plan) });
  return placings.get(draw)?.placing;
}

/** A box with the same size as three.js's own sphere, for a geometry that is still to be measured. */
function guessedBox({ boundingSphere }: BufferGeometry): Box | null {
  if (!boundingSphere) return null;
  const half = boundingSphere.radius / Math.sqrt(3);
  return [...boundingSphere.center, half, half, half];
}

/** Null unless all are measured. */
function boxAround(shapes: Shape[]): Box | null {
  if (!shapes.every(({ bounds }) => bounds?.isFinite)) return null;
  return boxOf(unionOf(shapes.map(({ bounds }) => bounds?.range as number[])));
}

/** Gives each member its material's numbers and its own, and returns where those start, two for each. */
function addNumbers(batch: Batch, { members, plan }: Group, draw: RenderObject): Int32Array {
  const { numbers } = batch;
  const { materialNumbers, updates, ownNumbers } = plan;
  const starts = new Int32Array(2 * members.length);
  for (let k = 0; materialNumbers.length > 0 && k < members.length; k++) {
    const { look } = members[k];
    if (look.batch !== batch) {
      look.batch = batch;
      look.numbersAt = numbers.length;
      for (const { reference, floats } of materialNumbers)
        pushValue(numbers, reference.getValueFromReference(look.material), floats);
    }
    starts[2 * k] = look.numbersAt;
  }
  if (updates.length === 0) return starts;
  const frame = insidesOf(draw.renderer)._nodes.getNodeFrameForRender(draw);
  const afterwards = updates.filter(({ updateAfterType }) => updateAfterType === 'object');
  for (let k = 0; k < members.length; k++) {
    frame.object = members[k].object;
    starts[2 * k + 1] = numbers.length;
    for (const node of updates) {
      node.updateReference(frame);
      node.update(frame);
    }
    for (const { uniform, floats } of ownNumbers) pushValue(numbers, uniform.value, floats);
    for (const node of afterwards) node.updateAfter(frame);
  }
  return starts;
}

export function fillBatch(
  batcher: Batcher,
  group: Group,
  draw: RenderObject,
  pipeline: Pipeline,
  isShadow: boolean,
): { batch: Batch; way: Way | undefined } {
  const { storage, culler, renderer } = batcher;
  const { members, plan, columns } = group;
  const batch = new Batch(plan.layout, columns);
  const placing = placingOf(draw, pipeline, plan);
  const wanted = columns.reduce((mask, column) => mask | (1 << column), 0);
  const isReported = culler.tallies.size > 0;
  batch.model = placing?.model ?? null;

  const starts = addNumbers(batch, group, draw);
  const { pieces, ends, order } = binByPiece(group, ({ shape }) => storage.use(shape, wanted));
  let triangles = 0;

  function addRun(
    { shape: own, group: part, settings }: Piece,
    shape: Shape,
    box: Box | null,
    least: number,
    limit: number,
    from: number,
    to: number,
  ): void {
    const { geometry } = shape;
    const { first, count } = rangeOf(
      geometry,
      shape === own ? part : part && geometry.groups[own.geometry.groups.indexOf(part)],
    );
    const padding = placing?.isDisplaced ? settings.maxDisplacement : 0;
    const isWhole = limit === Number.POSITIVE_INFINITY;
    batch.runs.push({
      vertices: shape.vertices,
      index: shape.indexBinding,
      first: shape.firstIndex + first,
      count,
      baseVertex: shape.baseVertex,
      box: padding === undefined ? null : (box ?? guessedBox(own.geometry)),
      isInBox: box !== null,
      padding: padding ?? 0,
      least,
      limit,
      entryCount: to - from,
      wholeCount: isWhole ? count : 0,
    });
    for (let at = from; at < to; at++) {
      const k = order[at];
      batch.entries.push(members[k].row, starts[2 * k], starts[2 * k + 1]);
      if (isReported) batch.objects.push(members[k].object);
    }
    if (isWhole) triangles += ((to - from) * count) / 3;
  }

  for (let bin = 0; bin < pieces.length; bin++) {
    const piece = pieces[bin];
    const { shape, settings } = piece;
    const { minSize, levels } = settings;
    const [from, to] = [bin > 0 ? ends[bin - 1] : 0, ends[bin]];
    if (settings.occlusion && !isShadow)
      batch.viewer ??= { camera: draw.camera, width: draw.context.width, height: draw.context.height };
    if (levels.length === 0) {
      addRun(
        piece,
        shape,
        shape.bounds?.isFinite ? shape.bounds.box : null,
        minSize,
        Number.POSITIVE_INFINITY,
        from,
        to,
      );
      continue;
    }
    const shapes = [shape, ...levels.map(({ geometry }) => storage.shapeOf(geometry))];
    for (const each of shapes) storage.use(each, wanted);
    const box = boxAround(shapes);
    for (const [k, each] of shapes.entries()) {
      const least = Math.max(minSize, levels[k]?.below ?? 0);
      const limit = levels[k - 1]?.below ?? Number.POSITIVE_INFINITY;
      if (least < limit) addRun(piece, each, box, least, limit, from, to);
    }
  }

  const { render } = renderer.info;
  render.drawCalls += Math.max(batch.runs.length - 1, 0);
  render.triangles += triangles - rangeOf(draw.geometry, draw.group).count / 3;
  return { batch, way: placing?.way };
}
