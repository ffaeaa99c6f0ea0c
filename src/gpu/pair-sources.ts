// Where pair finders and trackers meet: which of a status's two counts is that of a list of pairs.
import type { Span } from './span.js';

export interface PairSource {
  status: GPUBuffer;
  isStatic: boolean;
}

/** By the list's buffer, so that a copy of its span is known too. */
export const pairSources = /* @__PURE__ */ new WeakMap<GPUBuffer, PairSource>();

export function notePairSources({ buffer: status }: Span, pairs: Span, staticPairs: Span | undefined): void {
  pairSources.set(pairs.buffer, { status, isStatic: false });
  if (staticPairs) pairSources.set(staticPairs.buffer, { status, isStatic: true });
}
