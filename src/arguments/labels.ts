// An object's world, and its vertices if it is an element of a mesh.

import { EVERY_WORLD, MAX_WORLDS } from '../constants.js';
import type { Span } from '../gpu/span.js';
import { checkData, type NearMisses } from './keys.js';
import { checkArray, checkChoice, describe } from './values.js';

export type Corners = 1 | 2 | 3;

/** `corners` vertex indices for each element. */
export interface Elements {
  indices: Uint32Array;
  corners: Corners;
}

/** The same on the GPU. The span's stride is from one element to the next. */
export interface ElementSpan {
  indices: Span;
  corners: Corners;
  /** The default is `'uint32'`. */
  indexFormat?: 'uint16' | 'uint32';
}

const NEAR_MISSES: NearMisses = { indexFormat: ['string', 'format', 'indexType', 'indicesFormat'] };

function checkCorners(name: string, elements: { corners: Corners }): Corners {
  if (typeof elements !== 'object' || !elements || !('indices' in elements))
    throw new TypeError(`${name} is ${describe(elements)}; pass { indices, corners }.`);
  if ([1, 2, 3].includes(elements.corners)) return elements.corners;
  throw new RangeError(
    `${name}.corners is ${describe(elements.corners)}; pass 1 for vertices, 2 for edges or 3 for triangles.`,
  );
}

/** Returns how many corners each has. */
export function checkElementSpan(name: string, elements: ElementSpan): Corners {
  const corners = checkCorners(name, elements);
  checkData(name, elements, NEAR_MISSES);
  return corners;
}

/** Returns how many there are. */
export function checkElements(name: string, elements: Elements): number {
  return checkArray(`${name}.indices`, elements?.indices, 'Uint32Array', checkCorners(name, elements));
}

export function checkWorlds(name: string, worlds: Uint32Array | undefined): void {
  const stray = worlds?.findIndex((world) => world >= MAX_WORLDS && world !== EVERY_WORLD) ?? -1;
  if (stray >= 0) throw new RangeError(`${name}[${stray}] is ${worlds?.[stray]}; ${WORLD_ADVICE}.`);
}

export const WORLD_ADVICE = `a world must be below ${MAX_WORLDS}, or EVERY_WORLD`;

export function indexBytesOf(indexFormat: ElementSpan['indexFormat']): 2 | 4 {
  return checkChoice('indexFormat', indexFormat, ['uint16', 'uint32']) === 'uint16' ? 2 : 4;
}
