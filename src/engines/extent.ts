// Says whether all of a mesh's instances are out of view, so that it needs no draw at all.
import { type Box, emptyRange, growByImage } from './box.js';
import { isOutside, type View } from './view.js';

/** Instances to look at between two tests of the view. */
const STEP = 64;

/** How much of the array may be looked at now. */
type Reading = 'as needed' | 'all' | 'none';

/** A mesh's instances as the CPU has them. */
export interface KnownInstances {
  /** 16 floats each. */
  matrices: ArrayLike<number>;
  /** Floats from one matrix to the next, if not 16. It must not change for one array. */
  stride?: number;
  /** What `version` belongs to, if not to that array. */
  holder?: object;
  /** Changes when the matrices do; NaN if they may change at any time. */
  version: number;
  count: number;
  /** The same array while it is unchanged. */
  box: Box;
  padding: number;
}

/**
 * Bounds are gathered only until they reach into a view, and are kept until the instances change. So a mesh that moves in
 * every frame costs a look at a few instances while it is in view, and one that stands still soon costs none.
 */
export function createExtent() {
  let known: KnownInstances | undefined;
  let range = emptyRange();
  let gathered = 0;

  return function isOutOfView(instances: KnownInstances, view: View, reading: Reading = 'as needed'): boolean {
    const { matrices, stride = 16, holder = matrices, version, count, box, padding } = instances;
    const isCurrent =
      known &&
      (known.holder ?? known.matrices) === holder &&
      known.version === version &&
      known.box === box &&
      known.padding === padding;
    if (!isCurrent || count < gathered) {
      known = instances;
      range = emptyRange();
      gathered = 0;
    }
    const gatherUpTo = (end: number) => {
      for (; gathered < end; gathered++) growByImage(range, box, padding, matrices, stride * gathered);
    };
    if (reading === 'all') gatherUpTo(count);
    while (gathered === 0 || isOutside(view, range, padding)) {
      if (gathered >= count) return true;
      if (reading === 'none') return false;
      gatherUpTo(Math.min(gathered + STEP, count));
    }
    return false;
  };
}
