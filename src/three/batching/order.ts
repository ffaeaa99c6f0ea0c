// Orders a group's members for drawing: roughly from near to far, as three.js would, so that hidden pixels are not shaded.
import type { Group } from './groups.js';
import type { Piece } from './members.js';

const DEPTH_STEPS = 256;

let serial = 0;

/** Sorts indices by small keys, and keeps the order of equal ones. Also gives where each key's indices end. */
function countingSort(indices: Int32Array, keys: Int32Array, keyCount: number) {
  const ends = new Int32Array(keyCount + 1);
  for (let k = 0; k < indices.length; k++) ends[keys[indices[k]] + 1]++;
  for (let key = 1; key < keyCount; key++) ends[key] += ends[key - 1];
  const order = new Int32Array(indices.length);
  for (let k = 0; k < indices.length; k++) order[ends[keys[indices[k]]]++] = indices[k];
  return { order, ends };
}

function byDepth({ items }: Group, keys: Int32Array): Int32Array {
  const indices = new Int32Array(items.length);
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let k = 0; k < items.length; k++) {
    const { z } = items[k];
    if (z < least) least = z;
    if (z > most) most = z;
    indices[k] = k;
  }
  const steps = Math.min(items.length, DEPTH_STEPS);
  const scale = (steps - 1) / (most - least);
  for (let k = 0; k < items.length; k++) keys[k] = (items[k].z - least) * scale;
  return countingSort(indices, keys, steps).order;
}

/**
 * Gives the pieces, those in the same buffers of the pool together, and the members' indices for each piece in turn, with where
 * those end. `prepare` is called once for each piece, before its page is looked at.
 */
export function binByPiece(group: Group, prepare: (piece: Piece) => void) {
  const { members } = group;
  const keys = new Int32Array(members.length);
  const nearFirst = byDepth(group, keys);
  const byPage = new Map<object | undefined, Map<object | null, Piece[]>>();
  serial++;
  for (let k = 0; k < nearFirst.length; k++) {
    const piece = members[nearFirst[k]].piece as Piece;
    if (piece.serial === serial) continue;
    piece.serial = serial;
    prepare(piece);
    const { place, indexBinding } = piece.shape;
    const byIndex = byPage.get(place?.page) ?? new Map();
    if (byIndex.size === 0) byPage.set(place?.page, byIndex);
    const index = place && indexBinding;
    if (byIndex.get(index)?.push(piece) === undefined) byIndex.set(index, [piece]);
  }
  const pieces = ([] as Piece[]).concat(...[...byPage.values()].flatMap((byIndex) => [...byIndex.values()]));
  for (let bin = 0; bin < pieces.length; bin++) pieces[bin].bin = bin;
  for (let k = 0; k < members.length; k++) keys[k] = (members[k].piece as Piece).bin;
  return { pieces, ...countingSort(nearFirst, keys, pieces.length) };
}
