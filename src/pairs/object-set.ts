import { KINDS, type Kind } from '../core/kinds.js';
import { type Count, type Counted, createCounter } from '../gpu/count.js';
import type { Workshop } from '../gpu/pass.js';
import type { Commands } from '../gpu/recorder.js';
import type { Binding, Span } from '../gpu/span.js';

/** Leaves under one node of the tree. */
export const BUCKET = 4;
export const LEAF_BYTES = 32;

export function bucketsFor(count: number): number {
  return Math.ceil(count / BUCKET);
}

export interface SetInputs {
  volumes: Span;
  count: Count;
  /** Two `u32` for each volume: category and mask. A pair needs each category to share a bit with the other's mask. */
  filters?: Span;
  /** A `u32` for each volume. Two with the same non-zero group never pair. */
  groups?: Span;
}

/** One set of objects in one encode. */
export interface ObjectSet {
  kind: Kind;
  second: boolean;
  counted: Counted;
  volumes: Binding | null;
  filters: Binding | null;
  groups: Binding | null;
  leaves: GPUBuffer;
  report: GPUBuffer;
}

const FIRST_NAMES = ['count', 'volumes', 'filters', 'groups'];

/** Allocates a set's leaves, and returns the function that checks its inputs. */
export function createSetReader(shop: Workshop, kind: Kind, setting: string, capacity: number, second: boolean) {
  const leaves = shop.memory.storage(
    `leaves of ${setting}`,
    LEAF_BYTES * BUCKET * bucketsFor(capacity),
    `${setting} ${capacity}`,
  );
  const takeCount = createCounter(shop, setting, capacity);

  return (commands: Commands, inputs: SetInputs, names = FIRST_NAMES, report = shop.report): ObjectSet => {
    const { counted, bindings } = takeCount(
      commands,
      names[0],
      inputs.count,
      [
        [names[1], inputs.volumes, 4 * KINDS[kind].floats],
        [names[2], inputs.filters ?? null, 8],
        [names[3], inputs.groups ?? null, 4],
      ],
      report,
    );
    const [volumes, filters, groups] = bindings;
    return { kind, second, counted, volumes, filters, groups, leaves, report };
  };
}

export function hasTags(set: ObjectSet | undefined): boolean {
  return Boolean(set?.filters || set?.groups);
}
