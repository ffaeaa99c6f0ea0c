// The three k-DOPs: slabs along the world's axes, and along a cube's corners, its edges, or both.
import { WORLD_AXES } from '../math/vector.js';
import { slabsReference } from './slabs.js';
import type { KindInfo, KindReference } from './types.js';

type K = 14 | 18 | 26;

// biome-ignore format: a row is a family of directions
const CORNERS = [[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]];
// biome-ignore format: a row is a family of directions
const EDGES = [[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, -1, 0], [1, 0, -1], [0, 1, -1]];

export function dopInfo(k: K) {
  return {
    floats: k,
    name: `Dop${k}`,
    shape: 'Dop',
    isItsBounds: false,
    hasAxes: false,
    fittedFrom: 'all slabs',
  } as const satisfies KindInfo;
}

export function dopDirections(k: K): number[][] {
  return [...WORLD_AXES, ...(k === 18 ? [] : CORNERS), ...(k === 14 ? [] : EDGES)];
}

export function dopReference(k: K): KindReference {
  return slabsReference(dopDirections(k));
}
