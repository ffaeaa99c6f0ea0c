import { AABB } from './aabb.js';
import { dopInfo } from './dop.js';
import { OBB } from './obb.js';
import { POINT } from './point.js';
import { SPHERE } from './sphere.js';
import { TRIANGLE } from './triangle.js';
import type { KindInfo } from './types.js';

/** The shape of a bounding volume. See docs/volumes.md for the layouts. */
export type Kind = 'point' | 'sphere' | 'aabb' | 'obb' | 'triangle' | 'dop14' | 'dop18' | 'dop26';

/** Volumes of one kind, packed one after another with no padding. */
export interface Volumes {
  kind: Kind;
  data: Float32Array;
}

/** An overlap test takes two kinds in the order in which they stand here. */
export const KINDS = {
  point: POINT,
  sphere: SPHERE,
  aabb: AABB,
  obb: OBB,
  triangle: TRIANGLE,
  dop14: /* @__PURE__ */ dopInfo(14),
  dop18: /* @__PURE__ */ dopInfo(18),
  dop26: /* @__PURE__ */ dopInfo(26),
} satisfies Record<Kind, KindInfo>;

/** A tree of parts is built on their OBBs. */
export function volumeKindOf(kind: Kind | 'mesh'): Kind {
  return kind === 'mesh' ? 'obb' : kind;
}

/** How many floats one volume of a kind takes. */
export function floatsPerVolume(kind: Kind): number {
  return KINDS[kind].floats;
}

export function bytesPerVolume(kind: Kind): number {
  return 4 * KINDS[kind].floats;
}

/** Whether a kind can grow to hold any points. */
export function canBeFitted(kind: Kind): boolean {
  return 'fittedFrom' in KINDS[kind];
}

export function isDop(kind: Kind): boolean {
  return KINDS[kind].shape === 'Dop';
}

/** Whether two kinds can be tested against each other. */
export function kindsMix(a: Kind, b: Kind): boolean {
  return a === b || !(isDop(a) || isDop(b));
}

export function inTestOrder(a: Kind, b: Kind): [Kind, Kind] {
  const order = Object.keys(KINDS);
  return order.indexOf(a) <= order.indexOf(b) ? [a, b] : [b, a];
}

/** The options that compile a kernel for a kind. */
export function kindOptions(kind: Kind) {
  const { name, shape, floats } = KINDS[kind];
  return { Kind: name, Shape: shape, WORDS: floats };
}
