import type { Pass } from '../../gpu/pass.js';

export interface Growing<T> {
  /** A pass with room for so many. It is a new one if the last had too little. */
  withRoomFor(count: number): Promise<T>;
  destroy(): void;
}

const LEAST_CAPACITY = 1024;
const GROWTH = 1.25;

/** Nothing is made until it is first needed. */
export function createGrowing<T extends Pass>(create: (capacity: number) => Promise<T>): Growing<T> {
  let held: { pass: T; capacity: number } | undefined;
  return {
    async withRoomFor(count) {
      if (held && count <= held.capacity) return held.pass;
      const capacity = Math.max(LEAST_CAPACITY, Math.ceil(GROWTH * count));
      const pass = await create(capacity);
      held?.pass.destroy();
      held = { pass, capacity };
      return pass;
    },
    destroy: () => held?.pass.destroy(),
  };
}
