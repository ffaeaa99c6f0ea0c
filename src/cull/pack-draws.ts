import { Draw as DRAW, POOLED } from '../../shaders/cull/draw-table.wgsl';
import { checkData, type NearMisses } from '../arguments/keys.js';
import { checkDistance, checkInteger, describe } from '../arguments/values.js';
import { setMembers } from '../gpu/struct.js';

/** One mesh and material, drawn with indices or without. */
export type Draw = {
  /** The most instances that one view may draw. Without it, the draw takes its room from a pool that cannot overflow. */
  capacity?: number;
  /** Level of detail: an object under `below` of the view's height goes to `draw` instead, and so on down. */
  coarser?: { draw: number; below: number };
  /** Another draw, whose instances this one draws too: a second material of the same objects. */
  idsFrom?: number;
} & ({ indexCount: number; firstIndex?: number; baseVertex?: number } | { vertexCount: number; firstVertex?: number });

const NEAR_MISSES: NearMisses = { capacity: ['number'], coarser: ['object'], idsFrom: ['number'] };
const INDEXED_NEAR_MISSES: NearMisses = {
  firstIndex: ['number', 'first', 'start', 'indexStart', 'indexOffset'],
  baseVertex: ['number', 'firstVertex', 'vertexOffset'],
};
const UNINDEXED_NEAR_MISSES: NearMisses = {
  firstVertex: ['number', 'first', 'start', 'vertexStart', 'vertexOffset', 'baseVertex', 'firstIndex'],
};

/** The words of a WGSL `array<Draw>`, but for where the ids lie. Each draw's owner is the draw that has its ids. */
export function packDraws(draws: readonly Draw[]) {
  const words = new Uint32Array(draws.length * DRAW.words);
  const floats = new Float32Array(words.buffer);
  const owners = Array.from(draws, (draw, index) => {
    const field = (name: string, value: unknown, min = 0, max?: number) =>
      checkInteger(`draws[${index}].${name}`, value, min, max);
    const ownerAt = (name: string, other: number) => {
      if (draws[field(name, other, 0, draws.length - 1)]?.idsFrom === undefined) return other;
      throw new RangeError(`draws[${index}].${name} names a draw with idsFrom; name one that has ids of its own.`);
    };
    if (typeof draw !== 'object' || !draw)
      throw new TypeError(`draws[${index}] is ${describe(draw)}; for an unused draw, pass { indexCount: 0 }.`);
    if (draw.idsFrom !== undefined && (draw.coarser || draw.capacity !== undefined)) {
      throw new TypeError(
        `draws[${index}] has idsFrom, so it takes its capacity and coarser from that draw; leave them out.`,
      );
    }
    checkData(`draws[${index}]`, draw, NEAR_MISSES);
    checkData(`draws[${index}]`, draw, isUnindexed(draw) ? UNINDEXED_NEAR_MISSES : INDEXED_NEAR_MISSES);
    if (isUnindexed(draw) && (draw as { indexCount?: number }).indexCount !== undefined)
      throw new TypeError(`draws[${index}] has both indexCount and vertexCount; with indices, pass only indexCount.`);
    const range = isUnindexed(draw)
      ? {
          elements: field('vertexCount', draw.vertexCount),
          firstElement: field('firstVertex', draw.firstVertex ?? 0),
        }
      : {
          elements: field('indexCount', draw.indexCount),
          firstElement: field('firstIndex', draw.firstIndex ?? 0),
          baseVertex: field('baseVertex', draw.baseVertex ?? 0, -(2 ** 31), 2 ** 31 - 1),
          indexed: 1,
        };
    const owner = draw.idsFrom === undefined ? index : ownerAt('idsFrom', draw.idsFrom);
    const coarser = draw.coarser ? ownerAt('coarser.draw', draw.coarser.draw) : index;
    const capacity = draw.capacity === undefined ? POOLED : field('capacity', draw.capacity, 0, POOLED - 1);
    setMembers(words, DRAW, index, { ...range, owner, capacity, coarser });
    floats[index * DRAW.words + DRAW.at.coarserBelow] = checkDistance(
      `draws[${index}].coarser.below`,
      draw.coarser && (draw.coarser.below ?? null),
    );
    return owner;
  });
  checkNoCycles(draws);
  return {
    words,
    owners,
    capacities: draws.map((draw) => draw.capacity),
    hasLevels: draws.some((draw) => draw.coarser),
  };
}

function isUnindexed(draw: Draw): draw is Draw & { vertexCount: number; firstVertex?: number } {
  return 'vertexCount' in draw && draw.vertexCount !== undefined;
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
