// The engine's buffers and arrays that a job reads, and how much of each.
import { COPY_SRC } from '../gpu/usage.js';
import type { Call, Items, Job } from './job.js';

const facts = /* @__PURE__ */ new WeakMap<Items['contents'], { words: number; canBeCopied: boolean }>();

/** Remembered, since asking a GPUBuffer anything is slow. */
function factsOf(contents: Items['contents']) {
  let known = facts.get(contents);
  if (!known) {
    const { size, usage } = 'size' in contents ? contents : { size: contents.byteLength, usage: COPY_SRC };
    known = { words: size / 4, canBeCopied: (usage & COPY_SRC) !== 0 };
    facts.set(contents, known);
  }
  return known;
}

export const wordsIn = ({ contents }: Items) => factsOf(contents).words;

/** All that a job and one of its calls read. */
export function sourcesOf({ places }: Job, { columns }: Call): Items[] {
  const all = 'centers' in places ? [places.centers] : [places.matrices];
  if ('matrices' in places && places.boxes) all.push(places.boxes);
  if ('matrices' in places && places.order) all.push(places.order);
  for (const { items } of columns) if (items && items !== all[0]) all.push(items);
  return all;
}

/** From the start of the source. With an `order`, any of its items may be read. */
export function bytesRead({ contents, offset, stride }: Items, { firstId = 0, count, places }: Job): number {
  const bytes = 4 * factsOf(contents).words;
  return 'order' in places && places.order ? bytes : Math.min(bytes, offset + (firstId + count) * stride);
}

/** Why a job cannot read its sources, with the remedy. */
export function faultInSources({ firstId = 0, count, places }: Job, sources: Items[]): string | undefined {
  for (const items of sources) {
    const { contents, offset, stride } = items;
    const { words, canBeCopied } = factsOf(contents);
    if (!canBeCopied) return 'one of its instance buffers cannot be copied. Create it with COPY_SRC usage.';
    const isByOrder = 'order' in places && places.order && items === places.matrices;
    if (!isByOrder && offset + (firstId + count - 1) * stride >= 4 * words)
      return 'its count is more than one of its instance buffers holds. Lower the count.';
  }
  return undefined;
}
