import { CapacityError } from '../arguments/errors.js';
import type { Pass } from '../gpu/pass.js';

export interface Room<Finder extends Pass, Results> {
  /** The capacity to try first, and the most that the device allows. */
  guess: number;
  most: number;
  create(capacity: number): Promise<Finder>;
  search(finder: Finder): Promise<Results>;
  /** The message for an answer that needs more than `most`. */
  tooMany(needed: number): string;
}

/** A one-call search cannot know how long its answer is. If that overflows, it goes again with just enough room. */
export async function searchWithRoom<Finder extends Pass, Results>({
  guess,
  most,
  create,
  search,
  tooMany,
}: Room<Finder, Results>): Promise<Results> {
  const first = await create(Math.min(guess, most));
  try {
    return await search(first);
  } catch (error) {
    first.destroy();
    const needsMore = error instanceof CapacityError && error.needed > error.capacity;
    if (!needsMore) throw error;
    if (error.needed > most) throw new CapacityError(tooMany(error.needed), error.needed, most);
    return search(await create(error.needed));
  }
}
