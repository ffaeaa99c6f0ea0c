import { MIXING_KINDS } from '../../verify/scenes/standard.js';

/** Each two kinds that have an overlap test in the kit. */
export const KIND_PAIRS = [
  ['sphere', 'sphere'],
  ['sphere', 'aabb'],
  ['sphere', 'obb'],
  ['aabb', 'aabb'],
  ['aabb', 'obb'],
  ['obb', 'obb'],
  ...MIXING_KINDS.map((kind) => ['point', kind]),
  ...MIXING_KINDS.slice(1).map((kind) => [kind, 'triangle']),
  ['dop26', 'dop26'],
];
