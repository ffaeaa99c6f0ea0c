// Turns a group into the runs and entries of a batch, once three.js has drawn its leader.
import type { BufferGeometry } from 'three/webgpu';
import { Batch, type Run } from '../../engines/batches/batch.js';
import { type Box, boxOf, unionOf } from '../../engines/box.js';
import { rangeOf } from '../attributes.js';
import { insidesOf, type RenderObject } from '../internals/backend.js';
import type { Batcher } from './batcher.js';
import type { Group } from './groups.js';
import type { Piece } from './members.js';
import { binByPiece } from './order.js';
import type { Placing } from './placing.js';
import type { Shape } from './shapes.js';
import { pushValue } from './uniforms.js';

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

/** The run of a piece's own geometry, for all sizes. */
function runOf({ shape, group, settings }: Piece, entryCount: number, isDisplaced: boolean): Run {
  const { first, count } = rangeOf(shape.geometry, group);
  const padding = isDisplaced ? settings.maxDisplacement : 0;
  const box = shape.bounds?.isFinite ? shape.bounds.box : null;
  return {
    vertices: shape.vertices,
    index: shape.indexBinding,
    first: shape.firstIndex + first,
    count,
    baseVertex: shape.baseVertex,
    box: padding === undefined ? null : (box ?? guessedBox(shape.geometry)),
    isInBox: box !== null,
    padding: padding ?? 0,
    least: settings.minSize,
    limit: Number.POSITIVE_INFINITY,
    entryCount,
    wholeCount: count,
  };
}

/** Shares the sizes of a piece's run among its levels, whose shapes are `coarse`. All test the same box, so that one takes each mesh. */
function levelRunsOf(piece: Piece, whole: Run, coarse: Shape[]): Run[] {
  const { minSize, levels } = piece.settings;
  const around = boxAround([piece.shape, ...coarse]);
  const common = { box: whole.box && (around ?? whole.box), isInBox: around !== null, padding: whole.padding };
  const leastOf = (level: number) => Math.max(minSize, levels[level]?.below ?? 0);
  const others = coarse.map((shape, k) => {
    const group = piece.group && shape.geometry.groups[piece.shape.geometry.groups.indexOf(piece.group)];
    const run = runOf({ ...piece, shape, group }, whole.entryCount, false);
    return { ...run, ...common, least: leastOf(k + 1), limit: levels[k].below, wholeCount: 0 };
  });
  return [{ ...whole, ...common, least: leastOf(0) }, ...others.filter(({ least, limit }) => least < limit)];
}

export function fillBatch(
  { storage, culler, renderer }: Batcher,
  group: Group,
  draw: RenderObject,
  placing: Placing | undefined,
  isShadow: boolean,
): Batch {
  const { members, plan, columns } = group;
  const batch = new Batch(plan.layout, columns);
  const wanted = columns.reduce((mask, column) => mask | (1 << column), 0);
  const isReported = culler.tallies.size > 0;
  const starts = addNumbers(batch, group, draw);
  const { pieces, ends, order } = binByPiece(group, ({ shape }) => storage.use(shape, wanted));
  batch.model = placing?.model ?? null;

  function add(run: Run, end: number): void {
    batch.runs.push(run);
    for (let at = end - run.entryCount; at < end; at++) {
      const k = order[at];
      batch.entries.push(members[k].row, starts[2 * k], starts[2 * k + 1]);
      if (isReported) batch.objects.push(members[k].object);
    }
  }

  let vertices = 0;
  for (let bin = 0; bin < pieces.length; bin++) {
    const piece = pieces[bin];
    const { occlusion, levels } = piece.settings;
    const whole = runOf(piece, ends[bin] - (bin > 0 ? ends[bin - 1] : 0), placing?.isDisplaced ?? false);
    vertices += whole.count * whole.entryCount;
    if (occlusion && !isShadow)
      batch.viewer ??= { camera: draw.camera, width: draw.context.width, height: draw.context.height };
    if (levels.length === 0) {
      add(whole, ends[bin]);
      continue;
    }
    const coarse = levels.map(({ geometry }) => storage.shapeOf(geometry));
    for (const shape of coarse) storage.use(shape, wanted);
    for (const run of levelRunsOf(piece, whole, coarse)) add(run, ends[bin]);
  }

  // three.js has counted the leader's draw.
  const { render } = renderer.info;
  render.drawCalls += batch.runs.length - 1;
  render.triangles += (vertices - rangeOf(draw.geometry, draw.group).count) / 3;
  return batch;
}
