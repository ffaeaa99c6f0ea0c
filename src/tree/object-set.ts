import type { Commands } from '../gpu/commands.js';
import { type Count, createCounter } from '../gpu/count.js';
import type { ItemCount, SpanArgument } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Span } from '../gpu/span.js';
import { bytesPerVolume, type Kind } from '../kinds/kinds.js';

export interface SetInputs {
  volumes: Span;
  count: Count;
  /** Two `u32` for each volume: category and mask. A pair needs each category to share a bit with the other's mask. */
  filters?: Span;
  /** A `u32` for each volume. Two with the same non-zero group never pair. */
  groups?: Span;
}

/** One set of objects in one encode, checked and bound. */
export interface ObjectSet {
  kind: Kind;
  count: ItemCount;
  volumes: SpanArgument;
  filters: SpanArgument;
  groups: SpanArgument;
  /** Whether it has filters or groups. */
  tagged: boolean;
  /** Where its invalid objects are reported, with `firstIndex` added to their indices. */
  report: GPUBuffer;
  firstIndex: number;
}

export interface SetOptions {
  kind: Kind;
  capacity: number;
  /** The option that gave the capacity, and what the caller calls each input, for errors. */
  setting: string;
  names?: Record<keyof SetInputs, string>;
  report: GPUBuffer;
  firstIndex: number;
}

const OWN_NAMES = { count: 'count', volumes: 'volumes', filters: 'filters', groups: 'groups' };

/** Returns the function that checks and binds a set's inputs. */
export function createSetBinder(pass: PassBuilder, options: SetOptions) {
  const { kind, names = OWN_NAMES, report, firstIndex } = options;
  const bindCounted = createCounter(pass, options.setting, options.capacity, report);

  return (commands: Commands, inputs: SetInputs): ObjectSet => {
    const { count, spans } = bindCounted(commands, names.count, inputs.count, [
      [names.volumes, inputs.volumes, bytesPerVolume(kind)],
      [names.filters, inputs.filters ?? null, 8],
      [names.groups, inputs.groups ?? null, 4],
    ]);
    const [volumes, filters, groups] = spans;
    return {
      kind,
      count,
      volumes,
      filters,
      groups,
      tagged: Boolean(inputs.filters || inputs.groups),
      report,
      firstIndex,
    };
  };
}
