import takeCountSource from '../../shaders/gpu/take-count.wgsl';
import { checkWithin } from '../core/check.js';
import { UNIFORM } from './device.js';
import type { Workshop } from './pass.js';
import type { Commands } from './recorder.js';
import { bindSpan, checkSpan, roomIn, type Span } from './span.js';

/** A number, or a span on a `u32` that an earlier GPU pass wrote. */
export type Count = number | Span;

/** The arguments of `count.wgsl`: at most `count` items, and no more than `liveCount` holds. */
export type Counted = { count: number; liveCount: GPUBuffer };

/** An input with one item for each object; null if it is optional and was left out. */
export type PerObject = [name: string, span: Span | null, itemBytes: number];

/**
 * Returns a function that checks a count and binds the inputs that it applies to. A count on the GPU is
 * held to the capacity and to the room in each input.
 */
export function createCounter(shop: Workshop, setting: string, capacity: number) {
  const takeCount = shop.kernel('take count', takeCountSource, {}, 1);
  const unlimited = shop.memory.filled('no count', Uint32Array.of(0xffffffff), UNIFORM);
  const taken = shop.memory.storage('count', 4, setting, UNIFORM);

  return (commands: Commands, name: string, count: Count, inputs: PerObject[], report = shop.report) => {
    let counted: Counted;
    if (typeof count === 'object' && count !== null) {
      const rooms = inputs.map(([input, span, bytes]) =>
        span ? roomIn(checkSpan(input, span, bytes), bytes) : capacity,
      );
      counted = { count: Math.min(capacity, ...rooms), liveCount: taken };
      const source = bindSpan(shop.device, name, count, 4, 1);
      commands.run(takeCount, 1, { source, taken, report, capacity: counted.count });
    } else {
      counted = { count: checkWithin(name, count, setting, capacity), liveCount: unlimited };
    }
    const bindings = inputs.map(([input, span, bytes]) =>
      span === null ? null : bindSpan(shop.device, input, span, bytes, counted.count),
    );
    return { counted, bindings };
  };
}
