import walkBetweenSource from '../../shaders/pairs/walk-between.kernel.wgsl';
import walkWithinSource from '../../shaders/pairs/walk-within.kernel.wgsl';
import { BUCKET } from '../../shaders/tree/layout.wgsl';
import type { PassBuilder } from '../gpu/pass.js';
import { inTestOrder, KINDS, type Kind, kindOptions } from '../kinds/kinds.js';

export interface WalkOptions {
  /** Leaves out filters, groups and the margin. */
  plain: boolean;
  /** Neighbouring queries that share a walk. */
  group: number;
  countVisits: boolean;
}

function commonOptions(pass: PassBuilder, kind: Kind, targetKind: Kind, { plain, group, countVisits }: WalkOptions) {
  return {
    ...kindOptions(kind),
    COOPERATIVE: pass.tuning.cooperative,
    GROUP: group,
    QUEUE: pass.tuning.queue,
    PLAIN: plain,
    BOUNDS_ARE_EXACT: KINDS[kind].isItsBounds && KINDS[targetKind].isItsBounds,
    UNROLL: pass.tuning.unrolls ? BUCKET : 1,
    HAS_QUICK_TEST: pass.tuning.unrolls && kind === 'obb' && targetKind === 'obb',
    COUNT_VISITS: countVisits,
  };
}

export function walkWithin(pass: PassBuilder, kind: Kind, options: WalkOptions) {
  return pass.kernel(walkWithinSource, commonOptions(pass, kind, kind, options), pass.tuning.busyWorkgroup);
}

export function walkBetween(pass: PassBuilder, kind: Kind, targetKind: Kind, options: WalkOptions) {
  const target = KINDS[targetKind];
  const targetOptions = {
    TargetKind: target.name,
    TargetShape: target.shape,
    TARGET_WORDS: target.floats,
    TARGET_FIRST: inTestOrder(kind, targetKind)[0] !== kind,
    TURNABLE: target.hasAxes,
  };
  const all = { ...commonOptions(pass, kind, targetKind, options), ...targetOptions };
  return pass.kernel(walkBetweenSource, all, pass.tuning.busyWorkgroup);
}
