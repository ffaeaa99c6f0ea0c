import { MAX_VIEWS } from '../../shaders/cull/counts.wgsl';
import { Draw as DRAW, NO_DRAW, Viewer } from '../../shaders/cull/draw-table.wgsl';
import { checkDistance, checkInteger, checkList } from '../checks/values.js';
import { checkFrustum, type Frustum } from '../frustum/frustum.js';
import { BINDING_ALIGNMENT, roundUp } from '../gpu/device.js';

/** One mesh and material, drawn with indices or without. */
export type Draw = {
  /** The most instances that one view may draw. */
  capacity: number;
  /** Level of detail: an object under `below` of the view's height goes to `draw` instead, and so on down. */
  coarser?: { draw: number; below: number };
} & ({ indexCount: number; firstIndex?: number; baseVertex?: number } | { vertexCount: number; firstVertex?: number });

/** The words of a WGSL `array<Draw>`, and where each draw's ids start within a view's. */
export function packDraws(draws: readonly Draw[]) {
  checkInteger('draws.length', checkList('draws', draws, 'draws').length, 1, NO_DRAW);
  const words = new Uint32Array(draws.length * DRAW.words);
  const floats = new Float32Array(words.buffer);
  const firstIds: number[] = [];
  let idsPerView = 0;
  for (const [index, draw] of draws.entries()) {
    const field = (name: string, value: unknown, min = 0, max?: number) =>
      checkInteger(`draws[${index}].${name}`, value, min, max);
    const capacity = field('capacity', draw?.capacity);
    const range =
      'vertexCount' in draw
        ? [field('vertexCount', draw.vertexCount), field('firstVertex', draw.firstVertex ?? 0), 0]
        : [
            field('indexCount', draw.indexCount),
            field('firstIndex', draw.firstIndex ?? 0),
            field('baseVertex', draw.baseVertex ?? 0, -(2 ** 31), 2 ** 31 - 1),
          ];
    const coarser = field('coarser.draw', draw.coarser ? draw.coarser.draw : index, 0, draws.length - 1);
    words.set([...range, capacity, idsPerView, coarser], index * DRAW.words);
    floats[index * DRAW.words + DRAW.at.coarserBelow] = checkDistance(
      `draws[${index}].coarser.below`,
      draw.coarser && (draw.coarser.below ?? null),
    );
    firstIds.push(idsPerView);
    idsPerView += roundUp(Math.max(capacity, 1), BINDING_ALIGNMENT / 4);
  }
  checkNoCycles(draws);
  return { words, firstIds, idsPerView };
}

// A cycle would hang the GPU.
function checkNoCycles(draws: readonly Draw[]): void {
  const reachedFrom: number[] = [];
  for (const start of draws.keys()) {
    let at: number | undefined = start;
    for (; at !== undefined && reachedFrom[at] === undefined; at = draws[at].coarser?.draw) reachedFrom[at] = start;
    if (at !== undefined && reachedFrom[at] === start) {
      throw new RangeError(`draws[${at}].coarser leads back to itself; end the chain at the coarsest draw.`);
    }
  }
}

/** The words of a WGSL `array<Viewer, MAX_VIEWS>`: who judges sizes in each view. */
export function packViewers(
  views: number,
  judges: readonly Frustum[],
  minSize: number | readonly number[],
): Uint32Array {
  const minSizes = typeof minSize === 'number' ? Array<number>(views).fill(minSize) : minSize;
  for (const [name, list] of Object.entries({ lodViews: judges, minSize: minSizes })) {
    if (checkList<unknown>(name, list, 'one for each view').length === views) continue;
    throw new RangeError(`${name} has ${list.length} entries, but views has ${views}; pass one for each view.`);
  }
  const floats = new Float32Array(MAX_VIEWS * Viewer.words);
  for (const [view, judge] of judges.entries()) {
    const { eye, sizeScale } = checkFrustum(`lodViews[${view}]`, judge);
    const place = eye ? [eye[0], eye[1], eye[2], 1] : [0, 0, 0, 0];
    floats.set([...place, sizeScale, checkDistance('minSize', minSizes[view])], view * Viewer.words);
  }
  return new Uint32Array(floats.buffer);
}
